#pragma once
#include "oplib/fields.h"
#include "oplib/integers.h"

// A scale and a zero point of 8 or 16 bits as the halves of one value. As one tensor they leave a kernel room
// for both nodes of a QDQ pair. scale_of and zero_of read them.
namespace oplib {

template <typename T>
OPLIB_INLINE Wide scale_and_zero(const Narrow& scale, const Integers<T>& zero_point) {
  return detail::from_halves(detail::upper_half(scale), detail::wrapped<int16>(zero_point).lanes);
}

template <typename T>
OPLIB_INLINE Integers<int64> scale_and_zero(const Wide& scale, const Integers<T>& zero_point) {
  return {scale.to_vector<float>().cast_to<uint32>(), detail::wrapped<int32>(zero_point).lanes};
}

}  // namespace oplib
