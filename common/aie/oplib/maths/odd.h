#pragma once
#include "oplib/abs.h"
#include "oplib/terms.h"

// For odd functions, which are computed on |x|.
namespace oplib::detail {

/// `result`, negated where `negative` is set.
OPLIB_INLINE Wide negated_where(const Wide& result, const Mask& negative) {
  return with_upper_half(result, aie::bit_xor(upper_half(result), aie::select(int16{0}, kSignBit, negative)));
}

template <typename X>
OPLIB_INLINE Mask has_sign_bit(const X& x) {
  return aie::lt(upper_half(value(x)), int16{0});
}

/// The lanes in which |x| is below `limit`. NaN is not.
template <typename X>
OPLIB_INLINE Mask is_within(const X& x, ExactLiteral limit) {
  return aie::lt(magnitude(upper_half(value(x))), static_cast<int16>(limit.bits));
}

/// x + x^3 (c[0] + c[1] x^2 + ...). Adding x itself last keeps small results accurate.
template <unsigned WideSteps, typename X, unsigned Count>
OPLIB_INLINE Wide odd_series(const X& x, const Constant (&c)[Count]) {
  const auto factor = terms(x);
  const Terms square = terms(product(factor, factor));
  return add_product(widen(x), factor, terms(product(square, terms(polynomial<WideSteps>(square, c)))));
}

}  // namespace oplib::detail
