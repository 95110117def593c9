#pragma once
#include "oplib/fine_sin.h"

namespace oplib {

/// `cos` to the last bits of a float, for arguments below 256.
template <typename X>
OPLIB_INLINE Wide fine_cos(const X& x) {
  return detail::fine_sine_of(widen(x), 1);
}

}  // namespace oplib
