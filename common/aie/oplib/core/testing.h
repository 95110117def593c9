#pragma once
#include <cmath>
#include <cstdint>
#include <random>
#include <vector>

#include "oplib/value.h"
#include "opsmith/testing.h"

// Runs library functions as a kernel would, and measures their error against double precision.
namespace oplib::testing {

using Floats = std::vector<float>;

inline Floats every_bfloat() {
  Floats values;
  for (unsigned bits = 0; bits <= 0xFFFF; ++bits) values.push_back(bfloat16::from_bits(bits));
  return values;
}

/// Two floats with random lower halves in each step between normal bfloat16 values, and those values.
inline Floats many_floats() {
  // NOLINTNEXTLINE(bugprone-random-generator-seed): a test must repeat.
  std::mt19937 random(1);
  Floats values = every_bfloat();
  for (std::uint32_t index = 0; index < 0x20000; ++index) {
    const std::uint32_t upper = index / 2;
    const bool ordinary = (upper & 0x7F80) != 0 && (upper & 0x7FFF) < 0x7F7F;
    values.push_back(opsmith::device::float_from_bits(upper << 16 | (ordinary ? random() & 0xFFFF : 0)));
  }
  return values;
}

template <typename Value>
OPLIB_INLINE Value load(const float* from) {
  const auto floats = aie::load_unaligned_v<kLanes>(from);
  if constexpr (std::is_same_v<Value, Narrow>) {
    return aie::filter_odd(floats.cast_to<bfloat16>());
  } else {
    return Wide(floats);
  }
}

/// Computes kLanes results from as many of each operand.
using Block = void (*)(const float* x, const float* y, float* result);

/// A Block that evaluates `expression` of x and y, which have the types X and Y.
#define OPLIB_BLOCK(X, Y, expression)                                            \
  [](const float* from_x, const float* from_y, float* result) {                  \
    [[maybe_unused]] const auto x = oplib::testing::load<X>(from_x);             \
    [[maybe_unused]] const auto y = oplib::testing::load<Y>(from_y);             \
    aie::store_unaligned_v(result, oplib::widen(expression).to_vector<float>()); \
  }

inline Floats evaluate(Block block, const Floats& x, const Floats& y) {
  Floats result(x.size());
  // The kernel before this one left the least helpful modes.
  const opsmith::device::testing::TestCore core(aie::rounding_mode::symmetric_ceil,
                                                aie::saturation_mode::symmetric);
  set_modes();
  for (std::size_t i = 0; i < x.size(); i += kLanes) block(&x[i], &y[i], &result[i]);
  return result;
}

inline double flushed(double value) {
  return std::abs(value) < 0x1p-126 ? std::copysign(0.0, value) : value;
}

/// The relative error. Special values must match, and zeros in sign too, or it is infinite.
inline double relative_error(double actual, double expected) {
  if (std::isnan(expected) || std::isnan(actual))
    return std::isnan(expected) == std::isnan(actual) ? 0 : INFINITY;
  if (expected == 0) return actual == 0 && std::signbit(actual) == std::signbit(expected) ? 0 : INFINITY;
  // Overflow may come one bfloat16 step early.
  if (std::isinf(actual)) return std::abs(expected) >= 0x1.fcp127 && actual * expected > 0 ? 0 : INFINITY;
  if (std::isinf(expected)) return INFINITY;
  // Low terms, and at last whole results, are flushed to zero.
  return std::max(std::abs(actual - expected) - 0x1p-124, 0.0) / std::abs(expected);
}

}  // namespace oplib::testing
