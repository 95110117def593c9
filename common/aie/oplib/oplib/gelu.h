#pragma once
#include "oplib/gate.h"

namespace oplib {

/// x (1 + erf(x / sqrt(2))) / 2.
template <typename X>
OPLIB_INLINE Wide gelu(const X& x) {
  return detail::gate<3>(detail::value(x), {-0.693207053F, -0.796859746F, -0.321085611F, -0.0338345377F,
                                            0.00413418712F, -0.000228881836F});
}

}  // namespace oplib
