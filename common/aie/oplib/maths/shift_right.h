#pragma once
#include "oplib/shift.h"

namespace oplib {

/// x / 2^count rounded down, for an unsigned type. A count of the width or more gives 0.
template <typename T>
OPLIB_INLINE Integers<T> shift_right(const Integers<T>& x, const Integers<T>& count) {
  return detail::shifted<detail::Direction::kDown>(x, count);
}

}  // namespace oplib
