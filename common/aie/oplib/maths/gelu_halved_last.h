#pragma once
#include "oplib/gelu.h"

namespace oplib {

/// gelu(), by the name that stored kernels have for the order (x (1 + erf(x / sqrt(2)))) / 2.
template <typename X>
OPLIB_INLINE Wide gelu_halved_last(const X& operand) {
  return gelu(operand);
}

}  // namespace oplib
