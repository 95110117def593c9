#pragma once
#include "oplib/value.h"

// Floats as bits. How the device compares NaN and what it does on overflow is undocumented, so the library
// tells special values apart, and makes them, with integer operations.
namespace oplib::detail {

/// 16 bits per lane, which fill one register.
using Bits = aie::vector<int16, kLanes>;
using Mask = aie::mask<kLanes>;

// In the bits of a bfloat16, which are the upper half of a float's.
inline constexpr int16 kSignBit = -0x8000;
inline constexpr int16 kMagnitudeBits = 0x7FFF;
inline constexpr int16 kMantissaBits = 0x007F;
inline constexpr unsigned kExponentShift = 7;
inline constexpr int16 kExponentBias = 127;
inline constexpr int16 kSmallestNormal = 0x0080;
inline constexpr int16 kOne = 0x3F80;
inline constexpr int16 kInfinity = 0x7F80;
inline constexpr int16 kNan = 0x7FC0;

OPLIB_INLINE Narrow from_bits(const Bits& bits) {
  return bits.cast_to<bfloat16>();
}

OPLIB_INLINE Wide from_halves(const Bits& upper, const Bits& lower) {
  const auto halves = aie::interleave_zip(lower, upper, 1);
  return Wide(aie::concat(halves.first, halves.second).cast_to<float>());
}

/// The sign, the exponent and the first 7 bits of the mantissa.
OPLIB_INLINE Bits upper_half(const Narrow& x) {
  return x.cast_to<int16>();
}
OPLIB_INLINE Bits upper_half(const Wide& x) {
  return aie::filter_odd(x.to_vector<float>().cast_to<int16>());
}
OPLIB_INLINE Bits lower_half(const Wide& x) {
  return aie::filter_even(x.to_vector<float>().cast_to<int16>());
}

OPLIB_INLINE Narrow with_upper_half(const Narrow& /*x*/, const Bits& upper) {
  return from_bits(upper);
}
OPLIB_INLINE Wide with_upper_half(const Wide& x, const Bits& upper) {
  return from_halves(upper, lower_half(x));
}

/// `b` where the mask is set, otherwise `a`.
OPLIB_INLINE Narrow select(const Narrow& a, const Narrow& b, const Mask& take_b) {
  return aie::select(a, b, take_b);
}
OPLIB_INLINE Wide select(const Wide& a, const Wide& b, const Mask& take_b) {
  return Wide(aie::select(a.to_vector<float>(), b.to_vector<float>(), take_b));
}

/// What kind of value each lane holds. A subnormal counts as zero, as it does in the device's arithmetic.
struct Kinds {
  Mask negative;
  Mask zero;
  Mask infinite;
  Mask nan;
};

OPLIB_INLINE Bits magnitude(const Bits& upper) {
  return aie::bit_and(kMagnitudeBits, upper);
}

OPLIB_INLINE Kinds classify(const Bits& upper) {
  const Bits size = magnitude(upper);
  return {.negative = aie::lt(upper, int16{0}),
          .zero = aie::lt(size, kSmallestNormal),
          .infinite = aie::eq(size, kInfinity),
          .nan = aie::gt(size, kInfinity)};
}

/// The e of x = m 2^e with 1 <= |m| < 2.
OPLIB_INLINE Bits exponent_of(const Bits& upper) {
  return aie::sub(aie::downshift(magnitude(upper), kExponentShift), kExponentBias);
}

/// The |m| of the same.
template <typename Value>
OPLIB_INLINE Value mantissa_of(const Value& x) {
  return with_upper_half(x, aie::bit_or(kOne, aie::bit_and(kMantissaBits, upper_half(x))));
}

/// `positive` times 2^exponent, which overflows to infinity and underflows to zero. `kinds` gives the sign,
/// and overrides lanes whatever was computed for them; NaN wins over the others.
OPLIB_INLINE Wide assemble(const Wide& positive, const Bits& exponent, const Kinds& kinds) {
  const Bits upper = upper_half(positive);
  const Bits total = aie::add(exponent_of(upper), exponent);
  const Mask too_large = aie::gt(total, kExponentBias);
  const Mask too_small = aie::le(total, int16{-kExponentBias});

  Bits result = aie::add(upper, aie::upshift(exponent, kExponentShift));
  result = aie::select(result, kInfinity, too_large);
  result = aie::select(result, int16{0}, too_small | kinds.zero);
  result = aie::select(result, kInfinity, kinds.infinite);
  result = aie::select(result, aie::bit_or(kSignBit, result), kinds.negative);
  result = aie::select(result, kNan, kinds.nan);
  const Mask special = too_large | too_small | kinds.zero | kinds.infinite | kinds.nan;
  return from_halves(result, aie::select(lower_half(positive), int16{0}, special));
}

}  // namespace oplib::detail
