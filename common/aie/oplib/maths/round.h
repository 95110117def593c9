#pragma once
#include "oplib/whole.h"

namespace oplib {

/// Ties go to even.
template <typename X>
OPLIB_INLINE auto round(const X& x) {
  return detail::whole<detail::Towards::kNearestEven>(detail::value(x));
}

}  // namespace oplib
