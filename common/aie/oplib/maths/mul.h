#pragma once
#include "oplib/fields.h"
#include "oplib/integers.h"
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

template <typename T>
OPLIB_INLINE Integers<T> mul(const Integers<T>& a, const Integers<T>& b) {
  if constexpr (sizeof(T) == 8) {
    const auto whole = aie::mul(a.low, b.low);
    const auto low = whole.template to_vector<uint32>();
    // With the low half taken off, the shift has nothing to round.
    const auto carried = aie::sub(whole, low).template to_vector<uint32>(32);
    const auto cross = aie::mac(aie::mul(a.low, b.high), a.high, b.low).template to_vector<uint32>();
    return {low, aie::add(carried, cross).template cast_to<typename Integers<T>::High>()};
  } else {
    return {aie::mul(a.lanes, b.lanes).template to_vector<T>()};
  }
}

}  // namespace oplib
