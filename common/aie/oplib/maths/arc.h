#pragma once
#include "oplib/mul.h"
#include "oplib/odd.h"
#include "oplib/sqrt.h"

namespace oplib::detail {

/// asin(|x|) where `is_small`, which is below 1/2. Elsewhere it is acos(|x|), which keeps its accuracy
/// near 1.
struct Arc {
  Wide angle;
  Mask is_small;
};

template <typename X>
OPLIB_INLINE Arc arc_of(const X& x) {
  const auto a = oplib::abs(value(x));
  const Mask is_small = is_within(a, 0.5F);
  // acos(a) = 2 asin(sqrt((1 - a) / 2)).
  const Wide root = oplib::sqrt(oplib::mul(oplib::sub(exact(1.0F), a), exact(0.5F)));
  const Wide angle =
      odd_series<2>(oplib::where(is_small, a, root), {0.16680126F, 0.0718997973F, 0.0641072957F});
  return {oplib::where(is_small, angle, aie::add(angle, angle)), is_small};
}

}  // namespace oplib::detail
