#pragma once
#include "oplib/abs.h"
#include "oplib/exp.h"

// For functions that approach a limit on either side. Computing the distance to that limit keeps its relative
// accuracy, which 1 + erf(x) and 1 - tanh(x) need.
namespace oplib::detail {

/// The lanes in which the value that `upper` begins is at least `limit` in magnitude, or NaN.
OPLIB_INLINE Mask beyond(const Bits& upper, ExactLiteral limit) {
  return aie::ge(magnitude(upper), static_cast<int16>(limit.bits));
}

/// The odd function that is `near_zero` for |x| < 1/2, 1 - `distance` up to `limit`, and 1 from there on.
OPLIB_INLINE Wide approach_one(const Bits& upper_x, const Wide& near_zero, const Wide& distance,
                               ExactLiteral limit) {
  const Wide rising = aie::sub(broadcast_wide(1.0F), distance);
  const Mask outer = beyond(upper_x, 0.5F);
  const Mask flat = beyond(upper_x, limit);
  Bits upper = aie::select(magnitude(upper_half(near_zero)), upper_half(rising), outer);
  upper = aie::select(upper, kOne, flat);
  upper = aie::select(upper, kNan, classify(upper_x).nan);
  const Bits lower = aie::select(lower_half(near_zero), lower_half(rising), outer);
  return from_halves(aie::bit_or(aie::bit_and(kSignBit, upper_x), upper), aie::select(lower, int16{0}, flat));
}

/// e^x for |x| < 32, with no care for other values.
OPLIB_INLINE Wide moderate_exp(const Wide& x) {
  const Scaled result = scaled_exp(x, narrow(x));
  const Bits upper = aie::add(upper_half(result.mantissa), aie::upshift(result.exponent, kExponentShift));
  return with_upper_half(result.mantissa, upper);
}

}  // namespace oplib::detail
