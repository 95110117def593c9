#pragma once
#include "oplib/order.h"

namespace oplib {

/// NaN if either is.
template <typename A, typename B>
OPLIB_INLINE auto min(const A& a, const B& b) {
  return detail::extreme<false>(detail::value(a), detail::value(b));
}

}  // namespace oplib
