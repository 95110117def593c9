// The operators whose elements come from places that data or coordinates decide.

#include <numeric>

#include "base/text.h"
#include "ir/lowering.h"

namespace opsmith::ir {
namespace {

/// 0, 1, 2, ... as int32, with `trailing` axes after it. `like` gives at most a shape.
Term counting(Term like, Settings length, std::int64_t trailing) {
  length["trailing"] = trailing;
  return map("iota", {like}, length, {}, DType::Int32);
}

/// One place along an axis, which stays.
Term one_of(Term x, std::int64_t axis, std::int64_t place) {
  return slice(x, axis, place, place == -1 ? kToTheEnd : place + 1);
}

Terms lower_gather(const Lowering& node) {
  const std::int64_t axis = node.from_end(node.integer("axis"));
  if (!node.is_constant(1)) return {gather(node.operand(), node.operand(1), axis)};
  // One known index is a slice, which folds into the transfers.
  const std::vector<std::int64_t> indices = node.constant_integers(1);
  if (indices.size() != 1) throw node.refusal("on constant indices, which should be an input");
  const Term picked = squeeze(one_of(node.operand(), axis, indices.front()), {axis});
  Axes added(node.rank(1));
  std::iota(added.begin(), added.end(), axis + 1 - node.rank(1));
  return {added.empty() ? picked : map("unsqueeze", {picked}, {{"axes", added}})};
}

Terms lower_gather_elements(const Lowering& node) {
  return {map("take_along", node.operands(), {{"axis", node.from_end(node.integer("axis"))}})};
}

Terms lower_trilu(const Lowering& node) {
  const Term x = node.operand();
  Term diagonal = counting(x, {{"axis", std::int64_t{-2}}}, 1);
  if (node.has_operand(1)) {
    // No tensor is this wide, and the sum stays within int32.
    constexpr double kFar = 1 << 30;
    const Term k = node.operand(1);
    diagonal =
        diagonal + cast(call("min", {call("max", {k, k.number(-kFar)}), k.number(kFar)}), DType::Int32);
  }
  const Term column = counting(x, {{"axis", std::int64_t{-1}}}, 0);
  const bool is_upper = node.integer("upper") != 0;
  const Term is_dropped = is_upper ? call("less", {column, diagonal}) : call("less", {diagonal, column});
  return {call("where", {is_dropped, x.number(0), x})};
}

Terms lower_one_hot(const Lowering& node) {
  const std::int64_t axis = node.integer("axis");
  const std::int64_t place = axis < 0 ? axis : axis - node.rank() - 1;
  const std::int64_t depth = node.constant_integers(1).at(0);
  const Term given = map("unsqueeze", {node.operand()}, {{"axes", Axes{place}}});
  const Term index = cast(given, DType::Int64);
  const Term wrapped =
      call("where", {call("less", {index, index.number(0)}), index + static_cast<double>(depth), index});
  const Term is_hot =
      call("equal", {wrapped, cast(counting(given, {{"count", depth}}, -place - 1), DType::Int64)});
  const auto value = [&](std::int64_t which) {
    if (!node.is_constant(2)) return one_of(node.operand(2), -1, which);
    if (!is_float(node.result_dtype()))
      return Term{&node.formula(),
                  node.formula().integer(node.constant_integers(2).at(which), node.result_dtype())};
    return Term{&node.formula(),
                node.formula().constant(static_cast<float>(node.constant_numbers(2).at(which)))};
  };
  return {call("where", {is_hot, value(1), value(0)})};
}

/// The grid is made with its coordinates as planes, which fills the lanes and is how GridSample reads it.
Terms lower_affine_grid(const Lowering& node) {
  const std::vector<std::int64_t> size = node.constant_integers(1);
  const std::int64_t axes = std::ssize(size) - 2;
  const bool aligns = node.integer("align_corners") != 0;
  const Term theta = node.operand();
  const auto column = [&](std::int64_t place) { return unsqueeze(one_of(theta, -1, place), axes - 1); };

  // From the outermost axis in, so that only the last sum has the whole grid's size.
  Term planes = column(axes);
  for (std::int64_t place = axes - 1; place >= 0; --place) {
    const std::int64_t count = size[size.size() - 1 - place];
    const Term index = cast(counting(theta, {{"count", count}}, place), DType::Float32);
    // Whole numbers over a whole number, which is symmetric about the centre.
    const auto last = static_cast<double>(count - 1);
    const Term twice_off_centre = index + index - (aligns && count == 1 ? 1 : last);
    const Term span = index.number(aligns ? std::max(last, 1.0) : last + 1);
    // An image's width magnifies any error here, so these keep all of a float's bits.
    planes = planes + call("fine_mul", {column(place), call("fine_div", {twice_off_centre, span})});
  }
  std::vector<std::int64_t> order(axes + 2);
  std::iota(order.begin() + 1, order.end(), 2);
  order.back() = 1;
  return {map("transpose", {planes}, {{"order", order}})};
}

Terms lower_grid_sample(const Lowering& node) {
  constexpr std::int64_t kHighestRank = 5;
  if (node.rank() > kHighestRank) throw node.refusal("in more than three dimensions");
  const std::string mode = node.word("mode");
  const std::string kind = mode.ends_with("linear") ? "linear" : mode.ends_with("cubic") ? "cubic" : mode;
  const std::map<std::string, std::int64_t> taps{{"nearest", 1}, {"linear", 2}, {"cubic", 4}};
  const std::string padding = node.word("padding_mode");
  if (!taps.contains(kind)) throw node.refusal("with the mode " + quote(mode));
  if (padding != "zeros" && padding != "border" && padding != "reflection")
    throw node.refusal("with the padding " + quote(padding));
  if (!is_float(node.operand().dtype())) throw node.refusal("on an image that is not of floats");
  const std::int64_t aligns = node.integer("align_corners") != 0 ? 1 : 0;
  return {map("sample", node.operands(),
              {{"taps", taps.at(kind)}, {"padding", padding}, {"align_corners", aligns}},
              {"sample_" + kind})};
}

}  // namespace

Rules gather_rules() {
  return {
      {"AffineGrid", lower_affine_grid}, {"Gather", lower_gather},  {"GatherElements", lower_gather_elements},
      {"GridSample", lower_grid_sample}, {"OneHot", lower_one_hot}, {"Trilu", lower_trilu}};
}

}  // namespace opsmith::ir
