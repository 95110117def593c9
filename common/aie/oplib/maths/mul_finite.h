#pragma once
#include "oplib/terms.h"

namespace oplib {

/// a * b, where neither they nor the product can be infinite, which spares mul()'s care.
template <typename A, typename B>
OPLIB_INLINE Wide mul_finite(const A& a, const B& b) {
  return detail::product(detail::terms(a), detail::terms(b));
}

}  // namespace oplib
