#pragma once
#include "oplib/gate.h"

namespace oplib {

/// x (1 + tanh(sqrt(2 / pi) (x + 0.044715 x^3))) / 2.
template <typename X>
OPLIB_INLINE Wide gelu_tanh(const X& x) {
  return detail::gate<5>(detail::value(x), {-0.693277582F, -0.796220642F, -0.320797735F, -0.0375577733F,
                                            0.0105254832F, -0.00308917226F, 0.000227928162F});
}

}  // namespace oplib
