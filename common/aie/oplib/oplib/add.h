#pragma once
#include "oplib/value.h"

namespace oplib {

template <typename A, typename B>
OPLIB_INLINE Wide add(const A& a, const B& b) {
  return aie::add(widen(a), detail::value(b));
}

}  // namespace oplib
