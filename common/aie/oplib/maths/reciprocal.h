#pragma once
#include "oplib/quotient.h"

namespace oplib {

template <typename X>
OPLIB_INLINE Wide reciprocal(const X& operand) {
  using namespace detail;
  const auto x = value(operand);
  const Bits upper = upper_half(x);
  const Kinds is = classify(upper);
  return assemble(plain_reciprocal(terms(mantissa_of(x))), aie::neg(exponent_of(upper)),
                  {.negative = is.negative, .zero = is.infinite, .infinite = is.zero, .nan = is.nan});
}

}  // namespace oplib
