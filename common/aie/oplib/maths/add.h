#pragma once
#include "oplib/integers.h"

namespace oplib {

template <typename A, typename B>
OPLIB_INLINE Wide add(const A& a, const B& b) {
  return aie::add(widen(a), detail::value(b));
}

template <typename T>
OPLIB_INLINE Integers<T> add(const Integers<T>& a, const Integers<T>& b) {
  if constexpr (sizeof(T) == 8) {
    using High = typename Integers<T>::High;
    const auto low = aie::add(a.low, b.low);
    return {low, aie::add(aie::add(a.high, b.high), aie::select(High{0}, High{1}, aie::lt(low, a.low)))};
  } else {
    return {aie::add(a.lanes, b.lanes)};
  }
}

}  // namespace oplib
