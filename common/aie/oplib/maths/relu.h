#pragma once
#include "oplib/max.h"

namespace oplib {

template <typename X>
OPLIB_INLINE auto relu(const X& x) {
  return oplib::max(exact(0.0F), x);
}

/// Products end in this, so it is worth a form without max's care for two operands.
OPLIB_INLINE Wide relu(const Wide& x) {
  // As integers, the floats from -0 to -infinity are the lowest. Taking 1 off leaves out -0, which stays.
  constexpr auto kMinusInfinity = static_cast<int32>(0xFF800000U);
  const auto bits = x.to_vector<float>().cast_to<int32>();
  return Wide(aie::select(bits, int32{0}, aie::lt(aie::sub(bits, 1), kMinusInfinity)).cast_to<float>());
}

}  // namespace oplib
