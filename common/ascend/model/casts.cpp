#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

#include "ascend/model/lanes.h"

namespace ascend_model {
namespace {

using AscendC::RoundMode;
using enum AscendC::RoundMode;

constexpr std::array kModeNames{"CAST_NONE",  "CAST_RINT",  "CAST_FLOOR", "CAST_CEIL",
                                "CAST_ROUND", "CAST_TRUNC", "CAST_ODD"};

/// Sets of modes, with a bit for each.
constexpr unsigned kNone = 0b1;
constexpr unsigned kRounding = 0b111110;
constexpr unsigned kOdd = 0b1000000;

float round_to_integer(float value, RoundMode mode) {
  switch (mode) {
    case CAST_FLOOR:
      return std::floor(value);
    case CAST_CEIL:
      return std::ceil(value);
    case CAST_ROUND:
      return std::round(value);
    case CAST_TRUNC:
      return std::trunc(value);
    default:
      return std::nearbyint(value);
  }
}

template <typename To, typename From>
To saturate(From value) {
  using Limits = std::numeric_limits<To>;
  if (std::isnan(value)) return 0;
  if (value <= static_cast<From>(Limits::min())) return Limits::min();
  return value >= static_cast<From>(Limits::max()) ? Limits::max() : static_cast<To>(value);
}

/// Chooses between the nearest value and its neighbour on the other side of `value`.
template <typename To, typename From>
To round_to_float(From value, RoundMode mode) {
  const auto nearest = static_cast<To>(value);
  if (mode == CAST_NONE || mode == CAST_RINT) return nearest;
  using Bits = std::conditional_t<sizeof(To) == 2, uint16_t, uint32_t>;
  const auto magnitude = [](Bits bits) {
    return std::abs(static_cast<long double>(static_cast<float>(std::bit_cast<To>(bits))));
  };
  const long double exact = std::abs(static_cast<long double>(value));
  const auto bits = std::bit_cast<Bits>(nearest);
  if (std::isnan(exact) || magnitude(bits) == exact) return nearest;
  const Bits inner = magnitude(bits) < exact ? bits : bits - 1;
  const Bits outer = inner + 1;
  if (mode == CAST_ROUND)
    return exact - magnitude(inner) == magnitude(outer) - exact ? std::bit_cast<To>(outer) : nearest;
  const bool goes_out = mode == CAST_ODD ? inner % 2 == 0 : mode == (value < 0 ? CAST_FLOOR : CAST_CEIL);
  return std::bit_cast<To>(goes_out ? outer : inner);
}

template <typename To, typename From>
To convert(From value, RoundMode mode) {
  if constexpr (std::is_integral_v<From> && std::is_integral_v<To>) {
    return saturate<To, int64_t>(value);
  } else if constexpr (std::is_integral_v<To>) {
    return saturate<To>(round_to_integer(static_cast<float>(value), mode));
  } else if constexpr (std::is_same_v<From, To>) {
    return round_to_integer(value, mode);
  } else if constexpr (std::is_same_v<To, float> && !std::is_integral_v<From>) {
    return static_cast<float>(value);
  } else {
    return round_to_float<To>(value, mode);
  }
}

struct Conversion {
  Type from;
  Type to;
  unsigned modes;
  void (*compute)(const Run&, RoundMode);
};

template <typename From, typename To>
constexpr Conversion conversion(unsigned modes) {
  return {kType<From>, kType<To>, modes, [](const Run& run, RoundMode mode) {
            const From* src = run.a.as<From>();
            std::transform(src, src + run.count, run.dst.as<To>(),
                           [=](From value) { return convert<To>(value, mode); });
          }};
}

constexpr std::array kConversions{
    conversion<half, float>(kNone),
    conversion<bfloat16_t, float>(kNone),
    conversion<int16_t, float>(kNone),
    conversion<int8_t, half>(kNone),
    conversion<uint8_t, half>(kNone),
    conversion<int32_t, int16_t>(kNone),
    conversion<int32_t, int64_t>(kNone),
    conversion<int64_t, int32_t>(kNone),
    conversion<float, half>(kRounding | kOdd | kNone),
    conversion<float, bfloat16_t>(kRounding),
    conversion<float, int16_t>(kRounding),
    conversion<float, int32_t>(kRounding),
    conversion<float, int64_t>(kRounding),
    conversion<float, float>(kRounding),
    conversion<half, int16_t>(kRounding),
    conversion<half, int32_t>(kRounding),
    conversion<bfloat16_t, int32_t>(kRounding),
    conversion<int64_t, float>(kRounding),
    conversion<int32_t, float>(kRounding | kNone),
    conversion<int16_t, half>(kRounding | kNone),
    conversion<half, int8_t>(kRounding | kNone),
    conversion<half, uint8_t>(kRounding | kNone),
};

/// From int32_t to half, which the device does only with a scale, and in one mode whatever is asked.
void dequantise(const Local& dst, const Local& src, Extent extent) {
  const std::optional<float> scale = core().dequantisation_scale;
  if (!scale)
    trap(Fault::Unsupported, "from int32_t to half it needs a scale",
         "call SetDeqScale first, or go through float");
  for_each_run(dst, &src, nullptr, extent, [factor = *scale](const Run& run) {
    const int32_t* values = run.a.as<int32_t>();
    std::transform(values, values + run.count, run.dst.as<half>(),
                   [=](int32_t value) { return static_cast<float>(value) * factor; });
  });
}

}  // namespace

void set_dequantisation_scale(float scale) {
  core().dequantisation_scale = scale;
}

void cast(const Local& dst, const Local& src, RoundMode mode, Extent extent) {
  if (src.type == Type::Int32 && dst.type == Type::Half) return dequantise(dst, src, extent);
  const auto found = std::ranges::find_if(
      kConversions, [&](const Conversion& each) { return each.from == src.type && each.to == dst.type; });
  if (found == kConversions.end()) {
    trap(Fault::Unsupported, sformat("there is none from {} to {}", name_of(src.type), name_of(dst.type)),
         "take two steps, through float or half; docs/reference/ascend-kernels.md lists the pairs");
  }
  if ((found->modes >> static_cast<int>(mode) & 1) == 0) {
    trap(Fault::Unsupported,
         sformat("from {} to {} it does not take {}", name_of(src.type), name_of(dst.type),
                 kModeNames.at(static_cast<int>(mode))),
         found->modes == kNone ? "use CAST_NONE" : "use CAST_RINT");
  }
  for_each_run(dst, &src, nullptr, extent, [&](const Run& run) { found->compute(run, mode); });
}

}  // namespace ascend_model
