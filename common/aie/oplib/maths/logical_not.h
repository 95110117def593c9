#pragma once
#include "oplib/integers.h"

namespace oplib {

OPLIB_INLINE Truths logical_not(const Truths& x) {
  return ~x;
}

}  // namespace oplib
