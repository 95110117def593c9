#pragma once
#include "oplib/fine_exp.h"

namespace oplib {

/// `expm1` to the last bits of a float.
template <typename X>
OPLIB_INLINE Wide fine_expm1(const X& x) {
  const detail::FinePower power = detail::fine_power(widen(x));
  return detail::select(aie::sub(power.value, exact(1.0F)), power.less_one, power.is_near_one);
}

}  // namespace oplib
