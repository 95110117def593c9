#pragma once
#include "oplib/angle.h"
#include "oplib/three_terms.h"

namespace oplib {
namespace detail {

/// `sine_of` the angle |x|, to the last bits of a float.
OPLIB_APART Wide fine_sine_of(const Wide& x, int16 turned) {
  const Angle angle = angle_of(x);
  const ThreeTerms rest = three_terms(angle.rest);
  const ThreeTerms square = three_terms(fine_product(rest, rest));
  const Wide cosine =
      fine_polynomial<3>(square, {1.0F, -1 / 2.0F, 1 / 24.0F, -1 / 720.0F, 1 / 40320.0F, -1 / 3628800.0F});
  const Wide ratio = fine_polynomial<2>(square, {1.0F, -1 / 6.0F, 1 / 120.0F, -1 / 5040.0F, 1 / 362880.0F});
  return in_quadrant(angle, turned, fine_product(rest, three_terms(ratio)), cosine);
}

}  // namespace detail

/// `sin` to the last bits of a float, for arguments below 256.
template <typename X>
OPLIB_INLINE Wide fine_sin(const X& x) {
  using namespace detail;
  return negated_where(fine_sine_of(widen(x), 0), has_sign_bit(x));
}

}  // namespace oplib
