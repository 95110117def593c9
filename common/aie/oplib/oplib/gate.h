#pragma once
#include "oplib/tail.h"

namespace oplib::detail {

/// x times 1 or 0. Minus infinity gives NaN, as it does in the formulas that define GELU.
OPLIB_INLINE Wide open_or_shut(const Narrow& x, const Mask& shut) {
  return aie::mul(x, aie::select(exact(1.0F), exact(0.0F), shut));
}
OPLIB_INLINE Wide open_or_shut(const Wide& x, const Mask& shut) {
  return detail::select(x, aie::mul(from_bits(upper_half(x)), exact(0.0F)), shut);
}

/// a 2^exponent, for a >= 0 and a small negative exponent.
OPLIB_INLINE Narrow scale_down(const Narrow& a, const Bits& exponent) {
  const Bits scaled = aie::add(upper_half(a), aie::upshift(exponent, kExponentShift));
  return from_bits(aie::select(scaled, int16{0}, aie::lt(scaled, kSmallestNormal)));
}
OPLIB_INLINE Terms scale_down(const Terms& a, const Bits& exponent) {
  const Narrow scale = scale_down(exact(1.0F), exponent);
  return {scale_down(a.high, exponent), narrow(aie::mul(a.low, scale))};
}

OPLIB_INLINE Narrow zero_where(const Narrow& x, const Mask& where) {
  return aie::select(x, exact(0.0F), where);
}
OPLIB_INLINE Terms zero_where(const Terms& x, const Mask& where) {
  return {zero_where(x.high, where), zero_where(x.low, where)};
}

/// x F(x) for a symmetric distribution F that has reached 1 at 5.5, as max(x, 0) - |x| F(-|x|). The
/// coefficients give log F(-a) as a polynomial of a.
template <unsigned WideSteps, typename Value, unsigned Count>
OPLIB_INLINE Wide gate(const Value& x, const Constant (&log_tail)[Count]) {
  const Bits upper = upper_half(x);
  const auto a = zero_where(terms(oplib::abs(x)), beyond(upper, 5.5F));
  const Wide logarithm = polynomial<WideSteps>(a, log_tail);
  const Scaled tail = scaled_exp(logarithm, narrow(logarithm));
  const Wide excess = product(scale_down(a, tail.exponent), terms(tail.mantissa));
  return aie::sub(open_or_shut(x, aie::lt(upper, int16{0})), excess);
}

}  // namespace oplib::detail
