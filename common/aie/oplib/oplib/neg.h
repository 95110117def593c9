#pragma once
#include "oplib/value.h"

namespace oplib {

template <typename X>
OPLIB_INLINE auto neg(const X& x) {
  return aie::neg(detail::value(x));
}

}  // namespace oplib
