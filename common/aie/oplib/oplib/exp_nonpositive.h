#pragma once
#include "oplib/fields.h"

namespace oplib {

/// e^x for an x that is at most 0, or NaN, as a softmax has them. To 10 bits, for two thirds of the work of
/// exp().
template <typename X>
OPLIB_INLINE Wide exp_nonpositive(const X& operand) {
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

  // e^r = 1 + linear + rest. The two fractions are tuned to stand for the whole series.
  const Narrow linear = narrow(r);
  const Narrow factor = narrow(aie::mac(broadcast_wide(0.5052F), linear, exact(0.16796875F)));
  const Narrow rest = narrow(aie::mac(aie::sub(r, linear), narrow(aie::mul(linear, linear)), factor));

  constexpr int16 kUnderflow = nearest_bfloat(86.0F);
  const Bits size = magnitude(upper_half(rough));
  const Mask is_zero = aie::gt(size, kUnderflow) & aie::le(size, kInfinity);
  const auto unless_zero = [&](const Narrow& term) { return aie::select(term, exact(0.0F), is_zero); };
  const Narrow power =
      unless_zero(from_bits(aie::upshift(aie::bit_and(kMantissaBits, upper_half(k)), kExponentShift)));
  return aie::mac(aie::mac(widen(power), power, unless_zero(linear)), power, unless_zero(rest));
}

}  // namespace oplib
