#pragma once
#include "oplib/fields.h"
#include "oplib/integers.h"

namespace oplib {

/// The whole number nearest to x, ties to even, plus the zero point, limited to a type of 8 or 16 bits.
/// NaN gives the lowest value, as in ONNX Runtime.
template <typename X, typename T>
OPLIB_INLINE Integers<T> quantize(const X& x, const Integers<T>& zero_point) {
  static_assert(sizeof(T) <= 2, "quantize gives integers of 8 or 16 bits");
  using Limits = std::numeric_limits<T>;
  const auto offset = detail::wrapped<int32>(zero_point).lanes;
  // Limiting first keeps the sum from wrapping.
  const auto limited = aie::clamp(aie::to_fixed<int32>(widen(x)), aie::sub(int32{Limits::min()}, offset),
                                  aie::sub(int32{Limits::max()}, offset));
  const auto codes = detail::wrapped<T>(Integers<int32>{aie::add(limited, offset)});
  return {aie::select(codes.lanes, Limits::min(), detail::classify(detail::upper_half(widen(x))).nan)};
}

}  // namespace oplib
