#pragma once
#include "oplib/fields.h"
#include "oplib/integers.h"

namespace oplib {

/// A scale that is exact in bfloat16 and a zero point of 8 or 16 bits, as the halves of one float. As one
/// tensor they leave a kernel room for both ends of a quantised bracket. scale_of and zero_of read them.
template <typename Scale, typename T>
OPLIB_INLINE Wide scale_and_zero(const Scale& scale, const Integers<T>& zero_point) {
  return detail::from_halves(detail::upper_half(narrow(scale)), detail::wrapped<int16>(zero_point).lanes);
}

}  // namespace oplib
