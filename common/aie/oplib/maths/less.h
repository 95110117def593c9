#pragma once
#include "oplib/integers.h"
#include "oplib/order.h"

namespace oplib {

/// False if either is NaN.
template <typename A, typename B>
OPLIB_INLINE Truths less(const A& a, const B& b) {
  const auto [left, right] = detail::ranks_of(a, b);
  return aie::lt(left.rank, right.rank) & ~(left.nan | right.nan);
}

template <typename T>
OPLIB_INLINE Truths less(const Integers<T>& a, const Integers<T>& b) {
  if constexpr (sizeof(T) == 8) {
    return aie::lt(a.high, b.high) | (aie::eq(a.high, b.high) & aie::lt(a.low, b.low));
  } else {
    return aie::lt(a.lanes, b.lanes);
  }
}

OPLIB_INLINE Truths less(const Truths& a, const Truths& b) {
  return ~a & b;
}

}  // namespace oplib
