#pragma once
#include "oplib/whole.h"

namespace oplib {

template <typename X>
OPLIB_INLINE auto ceil(const X& x) {
  return detail::whole<detail::Towards::kAbove>(detail::value(x));
}

}  // namespace oplib
