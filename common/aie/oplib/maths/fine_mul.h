#pragma once
#include "oplib/three_terms.h"

namespace oplib {

/// `mul` to the last bit of a float, at about twice the cost.
template <typename A, typename B>
OPLIB_INLINE Wide fine_mul(const A& a, const B& b) {
  using namespace detail;
  const ThreeTerms left = three_terms(widen(a));
  const ThreeTerms right = three_terms(widen(b));
  return plus_correction(aie::mul(left.high, right.high), lesser_products(left, right));
}

OPLIB_INLINE Wide fine_mul(const Narrow& a, const Narrow& b) {
  return aie::mul(a, b);
}

}  // namespace oplib
