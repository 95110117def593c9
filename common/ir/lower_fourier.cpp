// DFT and STFT, as products with a table of twiddles that the cores compute. A complex value is two
// neighbours in a row, as in ONNX, so one real matmul does all four products.

#include <algorithm>
#include <numbers>
#include <numeric>

#include "base/text.h"
#include "ir/lowering.h"

namespace opsmith::ir {
namespace {

/// The table grows with the square of it: this one has 256 MiB.
constexpr std::int64_t kLongestTransform = 4096;

struct Transform {
  std::int64_t length = 0;
  /// The values that are given, at most `length`; zeros follow.
  std::int64_t given = 0;
  /// The numbers in each of them: 1 or 2.
  std::int64_t parts = 1;
  bool is_inverse = false;
  bool is_onesided = false;

  /// It takes half of a symmetric spectrum.
  [[nodiscard]] bool gives_reals() const { return is_inverse && is_onesided; }
  [[nodiscard]] std::int64_t results() const { return is_onesided && !is_inverse ? length / 2 + 1 : length; }
};

Term whole_numbers(Term like, std::int64_t count, std::int64_t trailing) {
  return counting(like, {{"count", count}}, trailing);
}

/// The sine of `steps` out of `turn`. Whole turns come off as integers, so no angle loses bits to them.
Term sine_of_steps(Term steps, double turn) {
  const Term turns = cast(call("round", {(1 / turn) * cast(steps, DType::Float32)}), DType::Int32);
  return call("sin", {(2 * std::numbers::pi / turn) * cast(steps - turn * turns, DType::Float32)});
}

/// A row for each number of the signal, and a column for each of the result. `like` is any tensor.
Term twiddles(Term like, const Transform& transform, const std::optional<Term>& window) {
  const auto length = static_cast<double>(transform.length);
  const bool is_complex = transform.parts == 2;
  const Term sample = whole_numbers(like, transform.given, transform.parts);
  const Term column = whole_numbers(like, transform.results() * (transform.gives_reals() ? 1 : 2), 0);
  const Term one = column.number(1);
  const Term bits = cast(column, DType::UInt32);
  const Term frequency =
      transform.gives_reals() ? column : cast(call("shift_right", {bits, bits.number(1)}), DType::Int32);
  // A cosine is a quarter turn ahead of the sine, and each imaginary part a quarter turn to one side.
  Term quarters = transform.gives_reals() ? one : one - call("bit_and", {column, one});
  if (is_complex) quarters = quarters + whole_numbers(like, 2, 1);
  const Term steps = length * quarters + (transform.is_inverse ? 4 : -4) * (sample * frequency);
  Term table = sine_of_steps(steps, 4 * length);
  if (transform.is_inverse) table = (1 / length) * table;
  if (transform.gives_reals()) {
    const Term is_own_mirror = call("logical_or", {call("equal", {sample, sample.number(0)}),
                                                   call("equal", {sample + sample, sample.number(length)})});
    table = call("where", {is_own_mirror, table, table + table});
  }
  if (window) table = table * unsqueeze(*window, transform.parts);
  return is_complex ? map("reshape", {table}, {{"shape", Axes{2 * transform.given, -1}}}) : table;
}

/// From rows of numbers to [..., frequency, part].
Term transformed(const Lowering& node, Term rows, const Transform& transform,
                 const std::optional<Term>& window) {
  if (transform.length < 1 || transform.length > kLongestTransform)
    throw node.refusal(sformat("of a length outside 1 to {}", kLongestTransform));
  const Term numbers = matmul(rows, twiddles(rows, transform, window));
  return map("split_axis", {numbers}, {{"axis", -1}, {"count", transform.results()}});
}

std::int64_t parts_of(const Lowering& node) {
  const std::int64_t parts = node.extent(0, node.rank() - 1);
  if (parts != 1 && parts != 2) throw node.refusal("whose last axis is neither real values nor complex ones");
  return parts;
}

/// With its last two axes as one.
Term as_numbers(Term signal, std::int64_t rank, std::int64_t parts) {
  if (parts == 1) return squeeze(signal, {-1});
  Axes shape(rank - 1, 0);
  shape.back() = -1;
  return map("reshape", {signal}, {{"shape", shape}});
}

Terms lower_dft(const Lowering& node) {
  constexpr int kFirstWithAxisOperand = 20;
  const std::int64_t rank = node.rank();
  const std::int64_t axis = node.from_end(node.opset() < kFirstWithAxisOperand ? node.integer("axis")
                                          : node.has_operand(2) ? node.constant_integers(2).at(0)
                                                                : -2);
  if (axis == -1 || axis < -rank) throw node.refusal("along an axis that is not one of its signal");
  const std::int64_t extent = node.extent(0, rank + axis);
  Transform transform{.parts = parts_of(node),
                      .is_inverse = node.integer("inverse") != 0,
                      .is_onesided = node.integer("onesided") != 0};
  if (transform.is_onesided && transform.is_inverse != (transform.parts == 2))
    throw node.refusal("that is one-sided, but neither of a real signal nor to one");
  transform.length = node.has_operand(1)       ? node.constant_integers(1).at(0)
                     : transform.gives_reals() ? 2 * (extent - 1)
                                               : extent;
  transform.given = std::min(extent, transform.gives_reals() ? transform.length / 2 + 1 : transform.length);

  // It is its own inverse.
  Axes order(rank);
  std::iota(order.begin(), order.end(), 0);
  std::swap(order[rank + axis], order[rank - 2]);
  const auto swapped = [&](Term x) { return axis == -2 ? x : map("transpose", {x}, {{"order", order}}); };
  Term signal = swapped(node.operand());
  if (transform.given < extent) signal = slice(signal, -2, 0, transform.given);
  return {swapped(transformed(node, as_numbers(signal, rank, transform.parts), transform, std::nullopt))};
}

Terms lower_stft(const Lowering& node) {
  if (!node.has_operand(2) && !node.has_operand(3)) throw node.refusal("without a window or a frame length");
  const std::int64_t hop = node.constant_integers(1).at(0);
  if (hop < 1) throw node.refusal("whose frames do not advance");
  const std::int64_t length = node.has_operand(3) ? node.constant_integers(3).at(0) : node.extent(2, 0);
  // PyTorch leaves out the axis of a real signal's one part.
  const bool has_parts = node.rank() > 2;
  const Transform transform{.length = length,
                            .given = length,
                            .parts = has_parts ? parts_of(node) : 1,
                            .is_onesided = node.integer("onesided") != 0};
  const Term signal = has_parts ? as_numbers(node.operand(), node.rank(), transform.parts) : node.operand();
  const Term frames =
      map("frames", {signal}, {{"length", length * transform.parts}, {"hop", hop * transform.parts}});
  return {transformed(node, frames, transform,
                      node.has_operand(2) ? std::optional(node.operand(2)) : std::nullopt)};
}

}  // namespace

Rules fourier_rules() {
  return {{"DFT", lower_dft}, {"STFT", lower_stft}};
}

}  // namespace opsmith::ir
