// Drawing tensors, and the text form of Values.

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <limits>
#include <numbers>

#include "base/elements.h"
#include "base/hash.h"
#include "base/text.h"
#include "graph/analysis/shapes.h"
#include "reference/cases.h"

namespace opsmith::reference {
namespace {

/// In the order of Values::Kind.
constexpr std::array<std::string_view, 9> kKindNames{"normal", "uniform", "signed", "choice", "boundary",
                                                     "zeros",  "mask",    "planes", "boxes"};

using FloatLimits = std::numeric_limits<float>;

/// Odd and even integers for Pow, both sides of Exp's overflow, and magnitudes whose squares leave the range.
constexpr std::array kBoundaryMagnitudes{0.0F,
                                         1.0F,
                                         0.5F,
                                         2.0F,
                                         3.0F,
                                         10.0F,
                                         80.0F,
                                         100.0F,
                                         1e-3F,
                                         1e-20F,
                                         1e20F,
                                         FloatLimits::min(),
                                         FloatLimits::max(),
                                         FloatLimits::infinity()};
constexpr std::size_t kBoundaryCount = 2 * kBoundaryMagnitudes.size() + 1;

double boundary_value(std::size_t number) {
  if (number + 1 == kBoundaryCount) return FloatLimits::quiet_NaN();
  return number % 2 == 0 ? kBoundaryMagnitudes[number / 2] : -kBoundaryMagnitudes[number / 2];
}

/// SplitMix64. The standard library's distributions differ between its implementations.
class Random {
 public:
  explicit Random(std::string_view seed)
      : state_(std::stoull(fingerprint({seed}).substr(0, 16), nullptr, 16)) {}

  std::uint64_t bits() {
    std::uint64_t mixed = state_ += 0x9E3779B97F4A7C15;
    mixed = (mixed ^ (mixed >> 30)) * 0xBF58476D1CE4E5B9;
    mixed = (mixed ^ (mixed >> 27)) * 0x94D049BB133111EB;
    return mixed ^ (mixed >> 31);
  }

  /// In [low, high).
  double uniform(double low, double high) {
    return low + (high - low) * static_cast<double>(bits() >> 11) * 0x1p-53;
  }

  double normal() {
    const float radius = std::sqrt(-2 * std::log(static_cast<float>(1 - uniform(0, 1))));
    return radius * std::cos(static_cast<float>(uniform(-std::numbers::pi, std::numbers::pi)));
  }

 private:
  std::uint64_t state_;
};

bool is_valid(const Values& values) {
  const std::vector<double>& numbers = values.numbers;
  const bool pair = numbers.size() == 2 && std::isfinite(numbers[0]) && std::isfinite(numbers[1]);
  switch (values.kind) {
    case Values::Kind::Normal:
      return pair && numbers[1] >= 0;
    case Values::Kind::Uniform:
    case Values::Kind::Boxes:
      return pair && numbers[0] <= numbers[1];
    case Values::Kind::Signed:
      return pair && 0 <= numbers[0] && numbers[0] <= numbers[1];
    case Values::Kind::Choice:
      return !numbers.empty();
    case Values::Kind::Mask:
      return numbers.size() == 3 && 0 <= numbers[0] && numbers[0] <= 1;
    case Values::Kind::Planes:
      return pair && numbers[0] >= 1 && numbers[1] >= 1;
    default:
      return numbers.empty();
  }
}

}  // namespace

std::string to_text(const Values& values) {
  return trim(
      sformat("{} {}", kKindNames.at(static_cast<std::size_t>(values.kind)), join(values.numbers, " ")));
}

std::optional<Values> parse_values(std::string_view text) {
  std::vector<std::string> words = split(text, ' ');
  std::erase(words, "");
  const auto* kind = words.empty() ? kKindNames.end() : std::ranges::find(kKindNames, words.front());
  if (kind == kKindNames.end()) return std::nullopt;
  Values values{static_cast<Values::Kind>(kind - kKindNames.begin()), {}};
  for (std::size_t i = 1; i < words.size(); ++i) {
    const char* end = words[i].data() + words[i].size();
    const auto parsed = std::from_chars(words[i].data(), end, values.numbers.emplace_back());
    if (parsed.ec != std::errc() || parsed.ptr != end) return std::nullopt;
  }
  return is_valid(values) ? std::optional(values) : std::nullopt;
}

bool is_ordinary(const Case& test_case) {
  return std::ranges::all_of(test_case.values, [](const Values& values) {
    using enum Values::Kind;
    return values.kind != Boundary && values.kind != Choice && values.kind != Zeros;
  });
}

Tensor draw(const TensorType& type, const Values& values, std::string_view seed, std::size_t position) {
  Random random(sformat("{}/{}", seed, position));
  const std::vector<double>& numbers = values.numbers;
  const auto in_range = [&, integer = !is_float(type.dtype)] {
    return integer ? std::floor(random.uniform(numbers[0], numbers[1] + 1))
                   : random.uniform(numbers[0], numbers[1]);
  };
  std::array<double, 4> box{};
  const auto element = [&](std::size_t index) {
    switch (values.kind) {
      case Values::Kind::Normal:
        return numbers[0] + numbers[1] * random.normal();
      case Values::Kind::Uniform:
        return in_range();
      case Values::Kind::Signed:
        return random.bits() % 2 == 0 ? in_range() : -in_range();
      case Values::Kind::Choice:
        return numbers[random.bits() % numbers.size()];
      case Values::Kind::Mask: {
        // A softmax over nothing has no right answer, and a causal mask may leave only the first key.
        const bool is_first = type.shape.empty() || index % type.shape.back() == 0;
        return !is_first && random.uniform(0, 1) < numbers[0] ? numbers[1] : numbers[2];
      }
      case Values::Kind::Planes:
        return std::floor(std::floor(static_cast<double>(index) / numbers[0]) * numbers[1] +
                          random.uniform(0, numbers[1]));
      case Values::Kind::Boxes:
        for (std::size_t axis = 0; index % box.size() == 0 && axis < 2; ++axis)
          std::tie(box[axis], box[axis + 2]) = std::minmax({in_range(), in_range()});
        return box[index % box.size()];
      case Values::Kind::Boundary: {
        // The second input shifts by one in each round of the first, which makes every pairing.
        const std::size_t step = position == 0   ? index
                                 : position == 1 ? index + index / kBoundaryCount
                                                 : random.bits();
        return boundary_value(step % kBoundaryCount);
      }
      default:
        return 0.0;
    }
  };
  return generate_tensor(type, element);
}

DType stored_dtype(DType dtype, DType device) {
  return is_float(dtype) && is_float(device) && size_of(dtype) > 2 ? device : dtype;
}

Tensor round_to_device(const Tensor& tensor, DType device) {
  if (stored_dtype(tensor.type.dtype, device) == tensor.type.dtype) return tensor;
  if (tensor.type.dtype != DType::Float32 || device != DType::BFloat16)
    return cast(cast(tensor, device), tensor.type.dtype);
  Tensor rounded = tensor;
  for (float& value : rounded.as<float>()) value = from_bf16_bits(to_bf16_bits(value));
  return rounded;
}

std::vector<Tensor> make_inputs(const graph::Model& spec, const Case& test_case, DType device,
                                const std::set<std::size_t>& unrounded) {
  std::vector<Tensor> inputs;
  for (std::size_t i = 0; i < spec.inputs().size(); ++i) {
    const TensorType type{graph::value_info(spec, spec.inputs()[i]).dtype.value(), test_case.shapes.at(i)};
    inputs.push_back(draw(type, test_case.values.at(i), test_case.name, i));
    if (!unrounded.contains(i)) inputs.back() = round_to_device(inputs.back(), device);
  }
  return inputs;
}

}  // namespace opsmith::reference
