#pragma once
#include "oplib/value.h"

namespace oplib {

template <typename A, typename B>
OPLIB_INLINE Wide sub(const A& a, const B& b) {
  return aie::sub(widen(a), detail::value(b));
}

}  // namespace oplib
