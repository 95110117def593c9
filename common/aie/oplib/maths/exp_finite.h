#pragma once
#include "oplib/exp.h"

namespace oplib {

/// exp(x), for two thirds of the work, where that is far from infinite. It is NaN above 87, and 0 below -87.
template <typename X>
OPLIB_INLINE Wide exp_finite(const X& operand) {
  using namespace detail;
  constexpr int16 kLimit = nearest_bfloat(87.0F);
  const auto factor = terms(value(operand));
  const Scaled power = scaled_exp(widen(operand), factor);
  const Bits given = upper_half(high_term(factor));
  const Mask far = aie::gt(magnitude(given), kLimit);
  // As integers, the negative floats come in the order of their sizes, and NaN after them.
  const Mask vanishes = far & aie::le(given, static_cast<int16>(kSignBit | kInfinity));
  const Bits upper = aie::add(upper_half(power.mantissa), aie::upshift(power.exponent, kExponentShift));
  return from_halves(aie::select(aie::select(upper, kNan, far), int16{0}, vanishes),
                     lower_half(power.mantissa));
}

}  // namespace oplib
