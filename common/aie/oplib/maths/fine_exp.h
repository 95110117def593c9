#pragma once
#include "oplib/exp.h"
#include "oplib/three_terms.h"

namespace oplib {
namespace detail {

struct FinePower {
  Wide value;
  /// value - 1 without cancellation, in the lanes where that is small.
  Wide less_one;
  Mask is_near_one;
};

OPLIB_APART FinePower fine_power(const Wide& x) {
  const Octaves octaves = in_octaves(x, terms(x));
  // The fourth term of ln 2.
  const Wide rest = aie::msc(octaves.rest, octaves.count, exact(-0x1.06p-29F));
  const ThreeTerms r = three_terms(rest);
  const Wide series =
      fine_polynomial<2>(r, {1 / 2.0F, 1 / 6.0F, 1 / 24.0F, 1 / 120.0F, 1 / 720.0F, 1 / 5040.0F});
  const Wide less_one = aie::add(rest, fine_product(three_terms(fine_product(r, r)), three_terms(series)));
  const Scaled power{aie::add(less_one, exact(1.0F)), octaves.exponent};
  const Bits upper = upper_half(x);
  return {assemble_exp(power, upper, Mask(false), Mask(false)), less_one,
          aie::eq(octaves.exponent, int16{0}) & aie::lt(magnitude(upper), kOne)};
}

}  // namespace detail

/// `exp` to the last bits of a float.
template <typename X>
OPLIB_INLINE Wide fine_exp(const X& x) {
  return detail::fine_power(widen(x)).value;
}

}  // namespace oplib
