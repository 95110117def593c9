#pragma once
#include "oplib/fields.h"

namespace oplib {

/// e^x for an x that is at most 0, or NaN, as a softmax has them. To about a bfloat16's precision, for half
/// the work of exp().
template <typename X>
OPLIB_INLINE Narrow exp_nonpositive(const X& operand) {
  using namespace detail;
  const Wide x = widen(operand);
  const Narrow rough = narrow(x);
  // From 128 to 255 a bfloat16 is a whole number, and its mantissa is the exponent field of 2^(k - 255).
  const Narrow k = narrow(aie::mac(broadcast_wide(255.0F), rough, exact(0x1.72p0F)));

  // r = x - (k - 255) ln 2, with ln 2 in two terms.
  constexpr float kLn2High = 0x1.62p-1F;
  constexpr float kLn2Low = 0x1.c8p-10F;
  Wide r = aie::add(x, broadcast_wide(255 * (kLn2High + kLn2Low)));
  r = aie::msc(aie::msc(r, k, exact(kLn2High)), k, exact(kLn2Low));

  // e^r = 1 + r + r^2 (1/2 + r/6), with the fractions tuned to stand for the whole series.
  const Narrow linear = narrow(r);
  const Narrow factor = narrow(aie::mac(broadcast_wide(0.5052F), linear, exact(0.16796875F)));
  const Narrow power =
      narrow(aie::mac(aie::add(r, broadcast_wide(1.0F)), narrow(aie::mul(linear, linear)), factor));

  constexpr int16 kUnderflow = nearest_bfloat(86.0F);
  const Bits size = magnitude(upper_half(rough));
  const Bits scale = aie::upshift(aie::bit_and(kMantissaBits, upper_half(k)), kExponentShift);
  const Bits result = aie::add(aie::sub(upper_half(power), kOne), scale);
  return from_bits(
      aie::select(aie::select(result, int16{0}, aie::gt(size, kUnderflow)), kNan, aie::gt(size, kInfinity)));
}

}  // namespace oplib
