#pragma once
#include "oplib/less.h"
#include "oplib/order.h"
#include "oplib/where.h"

namespace oplib {

/// NaN if either is.
template <typename A, typename B>
OPLIB_INLINE auto max(const A& a, const B& b) {
  return detail::extreme<true>(detail::value(a), detail::value(b));
}

template <typename T>
OPLIB_INLINE Integers<T> max(const Integers<T>& a, const Integers<T>& b) {
  if constexpr (sizeof(T) == 8) {
    return oplib::where(oplib::less(a, b), b, a);
  } else {
    return {aie::max(a.lanes, b.lanes)};
  }
}

OPLIB_INLINE Truths max(const Truths& a, const Truths& b) {
  return a | b;
}

}  // namespace oplib
