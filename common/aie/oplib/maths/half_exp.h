#pragma once
#include "oplib/abs.h"
#include "oplib/exp.h"
#include "oplib/mul.h"
#include "oplib/reciprocal.h"

namespace oplib::detail {

/// e^|x| / 2 and e^-|x| / 2.
struct HalfExps {
  Wide rising;
  Wide falling;
};

template <typename X>
OPLIB_INLINE HalfExps half_exps(const X& x) {
  // Halving in the argument keeps the last finite results from overflowing first.
  const Wide rising = oplib::exp(oplib::sub(oplib::abs(x), constant(0.693147181F)));
  return {rising, oplib::mul(oplib::reciprocal(rising), exact(0.25F))};
}

}  // namespace oplib::detail
