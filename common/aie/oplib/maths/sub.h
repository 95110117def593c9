#pragma once
#include "oplib/integers.h"

namespace oplib {

template <typename A, typename B>
OPLIB_INLINE Wide sub(const A& a, const B& b) {
  return aie::sub(widen(a), detail::value(b));
}

template <typename T>
OPLIB_INLINE Integers<T> sub(const Integers<T>& a, const Integers<T>& b) {
  if constexpr (sizeof(T) == 8) {
    using High = typename Integers<T>::High;
    const auto borrow = aie::select(High{0}, High{1}, aie::lt(a.low, b.low));
    return {aie::sub(a.low, b.low), aie::sub(aie::sub(a.high, b.high), borrow)};
  } else {
    return {aie::sub(a.lanes, b.lanes)};
  }
}

}  // namespace oplib
