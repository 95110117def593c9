#pragma once
#include "oplib/integers.h"

namespace oplib {

OPLIB_INLINE Truths logical_or(const Truths& a, const Truths& b) {
  return a | b;
}

}  // namespace oplib
