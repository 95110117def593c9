#pragma once
#include "oplib/fields.h"
#include "oplib/integers.h"

namespace oplib {

/// Of what scale_and_zero gave. A cast to its own type restores the zero point.
OPLIB_INLINE Integers<int16> zero_of(const Wide& both) {
  return {detail::lower_half(both)};
}

OPLIB_INLINE Integers<int16> zero_of(const Integers<int64>& both) {
  return detail::wrapped<int16>(Integers<int32>{both.high});
}

}  // namespace oplib
