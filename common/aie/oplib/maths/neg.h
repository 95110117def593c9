#pragma once
#include "oplib/sub.h"

namespace oplib {

template <typename X>
OPLIB_INLINE auto neg(const X& x) {
  return aie::neg(detail::value(x));
}

template <typename T>
OPLIB_INLINE Integers<T> neg(const Integers<T>& x) {
  return oplib::sub(integer<T>(0), x);
}

}  // namespace oplib
