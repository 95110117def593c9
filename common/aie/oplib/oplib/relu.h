#pragma once
#include "oplib/max.h"

namespace oplib {

template <typename X>
OPLIB_INLINE auto relu(const X& x) {
  return oplib::max(exact(0.0F), x);
}

}  // namespace oplib
