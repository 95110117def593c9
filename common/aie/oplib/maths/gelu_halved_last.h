#pragma once
#include "oplib/gelu.h"

namespace oplib {

/// GELU in the order that exporters write, (x (1 + erf(x / sqrt(2)))) / 2. It differs from gelu() from 2^127
/// on, where that product overflows before it is halved.
template <typename X>
OPLIB_INLINE Wide gelu_halved_last(const X& operand) {
  using namespace detail;
  constexpr int16 kLastBinade = nearest_bfloat(0x1p127F);
  const Mask overflows = aie::ge(upper_half(value(operand)), kLastBinade);
  // Adding -0 changes no value.
  return aie::add(gelu(operand), from_bits(aie::select(kSignBit, kInfinity, overflows)));
}

}  // namespace oplib
