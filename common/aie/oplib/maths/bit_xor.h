#pragma once
#include "oplib/integers.h"

namespace oplib {

template <typename T>
OPLIB_INLINE Integers<T> bit_xor(const Integers<T>& a, const Integers<T>& b) {
  return detail::by_halves(a, b, [](const auto& x, const auto& y) { return aie::bit_xor(x, y); });
}

}  // namespace oplib
