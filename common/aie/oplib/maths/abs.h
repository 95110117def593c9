#pragma once
#include "oplib/less.h"
#include "oplib/neg.h"
#include "oplib/where.h"

namespace oplib {

OPLIB_INLINE Narrow abs(const Narrow& x) {
  return aie::bit_and(int16{0x7FFF}, x.cast_to<int16>()).cast_to<bfloat16>();
}

OPLIB_INLINE Wide abs(const Wide& x) {
  return Wide(aie::bit_and(int32{0x7FFFFFFF}, x.to_vector<float>().cast_to<int32>()).cast_to<float>());
}

OPLIB_INLINE Wide abs(Constant x) {
  return oplib::abs(widen(x));
}

template <typename T>
OPLIB_INLINE Integers<T> abs(const Integers<T>& x) {
  return oplib::where(oplib::less(x, integer<T>(0)), oplib::neg(x), x);
}

}  // namespace oplib
