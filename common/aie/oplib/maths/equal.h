#pragma once
#include "oplib/integers.h"
#include "oplib/order.h"

namespace oplib {

/// False if either is NaN. Both zeros are equal.
template <typename A, typename B>
OPLIB_INLINE Truths equal(const A& a, const B& b) {
  const auto [left, right] = detail::ranks_of(a, b);
  return aie::eq(left.rank, right.rank) & ~left.nan;
}

template <typename T>
OPLIB_INLINE Truths equal(const Integers<T>& a, const Integers<T>& b) {
  if constexpr (sizeof(T) == 8) {
    return aie::eq(a.high, b.high) & aie::eq(a.low, b.low);
  } else {
    return aie::eq(a.lanes, b.lanes);
  }
}

OPLIB_INLINE Truths equal(const Truths& a, const Truths& b) {
  return (a & b) | ~(a | b);
}

}  // namespace oplib
