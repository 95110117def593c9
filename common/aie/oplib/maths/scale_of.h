#pragma once
#include "oplib/fields.h"
#include "oplib/integers.h"

namespace oplib {

/// Of what scale_and_zero gave.
OPLIB_INLINE Narrow scale_of(const Wide& both) {
  return detail::from_bits(detail::upper_half(both));
}

OPLIB_INLINE Wide scale_of(const Integers<int64>& both) {
  return Wide(both.low.cast_to<float>());
}

}  // namespace oplib
