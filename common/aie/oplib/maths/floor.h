#pragma once
#include "oplib/whole.h"

namespace oplib {

template <typename X>
OPLIB_INLINE auto floor(const X& x) {
  return detail::whole<detail::Towards::kBelow>(detail::value(x));
}

}  // namespace oplib
