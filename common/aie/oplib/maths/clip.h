#pragma once
#include "oplib/max.h"
#include "oplib/min.h"

namespace oplib {

/// `high` everywhere if it is below `low`.
template <typename X, typename Low, typename High>
OPLIB_INLINE auto clip(const X& x, const Low& low, const High& high) {
  return oplib::min(high, oplib::max(low, x));
}

}  // namespace oplib
