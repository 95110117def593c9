#pragma once
#include "oplib/fields.h"

namespace oplib {

/// Of what scale_and_zero gave.
OPLIB_INLINE Narrow scale_of(const Wide& both) {
  return detail::from_bits(detail::upper_half(both));
}

}  // namespace oplib
