#pragma once
#include "oplib/fields.h"
#include "oplib/terms.h"

namespace oplib {

OPLIB_INLINE Wide mul(const Narrow& a, const Narrow& b) {
  return aie::mul(a, b);
}

template <typename A, typename B>
OPLIB_INLINE Wide mul(const A& a, const B& b) {
  using namespace detail;
  const auto left = terms(a);
  const auto right = terms(b);
  // Where the product is zero, infinite or NaN, the high terms alone give it. Adding -0 changes no value.
  const Bits cross = upper_half(narrow(cross_terms(left, right)));
  const Kinds is = classify(cross);
  const Narrow correction = from_bits(aie::select(cross, kSignBit, is.zero | is.infinite | is.nan));
  return aie::mac(widen(correction), high_term(left), high_term(right));
}

}  // namespace oplib
