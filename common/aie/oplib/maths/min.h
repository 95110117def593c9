#pragma once
#include "oplib/less.h"
#include "oplib/order.h"
#include "oplib/where.h"

namespace oplib {

/// NaN if either is.
template <typename A, typename B>
OPLIB_INLINE auto min(const A& a, const B& b) {
  return detail::extreme<false>(detail::value(a), detail::value(b));
}

template <typename T>
OPLIB_INLINE Integers<T> min(const Integers<T>& a, const Integers<T>& b) {
  if constexpr (sizeof(T) == 8) {
    return oplib::where(oplib::less(a, b), a, b);
  } else {
    return {aie::min(a.lanes, b.lanes)};
  }
}

OPLIB_INLINE Truths min(const Truths& a, const Truths& b) {
  return a & b;
}

}  // namespace oplib
