#pragma once
#include "oplib/value.h"

// Products of values wider than bfloat16, the only float that the device multiplies natively. Nothing here
// cares for infinities or signed zeros; mul() does.
namespace oplib::detail {

/// A value to 16 bits, as the sum of two bfloat16.
struct Terms {
  Narrow high;
  Narrow low;
};

/// A value as a factor: one term if that is exact, otherwise two.
OPLIB_INLINE Narrow terms(const Narrow& x) {
  return x;
}
OPLIB_INLINE Terms terms(const Wide& x) {
  const Narrow high = narrow(x);
  return {high, narrow(aie::sub(x, high))};
}
OPLIB_INLINE Terms terms(Constant x) {
  return {broadcast_bits(x.high), broadcast_bits(x.low)};
}

OPLIB_INLINE Narrow high_term(const Narrow& x) {
  return x;
}
OPLIB_INLINE Narrow high_term(const Terms& x) {
  return x.high;
}

/// What the low terms add to the product of the high ones. Their product with each other is too small to
/// count.
OPLIB_INLINE Wide cross_terms(const Terms& a, const Narrow& b) {
  return aie::mul(a.low, b);
}
OPLIB_INLINE Wide cross_terms(const Narrow& a, const Terms& b) {
  return aie::mul(a, b.low);
}
OPLIB_INLINE Wide cross_terms(const Terms& a, const Terms& b) {
  return aie::mac(aie::mul(a.low, b.high), a.high, b.low);
}

/// a * b.
OPLIB_INLINE Wide product(const Narrow& a, const Narrow& b) {
  return aie::mul(a, b);
}
template <typename A, typename B>
OPLIB_INLINE Wide product(const A& a, const B& b) {
  return aie::mac(cross_terms(a, b), high_term(a), high_term(b));
}

/// sum + a * b.
OPLIB_INLINE Wide add_product(const Wide& sum, const Narrow& a, const Narrow& b) {
  return aie::mac(sum, a, b);
}
template <typename A, typename B>
OPLIB_INLINE Wide add_product(const Wide& sum, const A& a, const B& b) {
  return aie::add(aie::mac(sum, high_term(a), high_term(b)), cross_terms(a, b));
}

/// sum - a * b.
OPLIB_INLINE Wide subtract_product(const Wide& sum, const Narrow& a, const Narrow& b) {
  return aie::msc(sum, a, b);
}
template <typename A, typename B>
OPLIB_INLINE Wide subtract_product(const Wide& sum, const A& a, const B& b) {
  return aie::sub(aie::msc(sum, high_term(a), high_term(b)), cross_terms(a, b));
}

/// c[0] + c[1] x + c[2] x^2 + ... by Horner's rule. The last WideSteps steps multiply two terms. The steps
/// before them, whose errors the higher powers of x must hide, multiply one and cost half as much.
template <unsigned WideSteps, unsigned First = 0, typename Factor, unsigned Count>
OPLIB_INLINE auto polynomial(const Factor& x, const Constant (&c)[Count]) {
  if constexpr (First + 1 == Count) {
    return c[First];
  } else if constexpr (First < WideSteps) {
    return add_product(widen(c[First]), x, terms(polynomial<WideSteps, First + 1>(x, c)));
  } else {
    return aie::mac(widen(c[First]), high_term(x), narrow(polynomial<WideSteps, First + 1>(x, c)));
  }
}

}  // namespace oplib::detail
