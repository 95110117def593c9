#pragma once
#include "oplib/fields.h"
#include "oplib/terms.h"

// Products with all of a float's 24 bits, for results that are then rounded to whole numbers.
namespace oplib {

/// As a kernel's first template argument, it asks for such products.
struct Fine;

}  // namespace oplib

namespace oplib::detail {

struct ThreeTerms {
  Narrow high;
  Narrow middle;
  Narrow low;
};

OPLIB_INLINE ThreeTerms three_terms(const Wide& x) {
  const Narrow high = narrow(x);
  const Terms rest = terms(aie::sub(x, high));
  return {high, rest.high, rest.low};
}

/// a * b less the product of the high terms.
OPLIB_INLINE Wide lesser_products(const ThreeTerms& a, const ThreeTerms& b) {
  Wide sum = aie::mac(aie::mul(a.middle, b.low), a.low, b.middle);
  sum = aie::mac(aie::mac(aie::mac(sum, a.high, b.low), a.low, b.high), a.middle, b.middle);
  return aie::mac(aie::mac(sum, a.high, b.middle), a.middle, b.high);
}

/// a * b, where nothing can be infinite.
OPLIB_INLINE Wide fine_product(const ThreeTerms& a, const ThreeTerms& b) {
  return aie::mac(lesser_products(a, b), a.high, b.high);
}

/// `polynomial` with FineSteps last steps that keep all bits. Those before them multiply two terms.
template <unsigned FineSteps, unsigned First = 0, unsigned Count>
OPLIB_INLINE Wide fine_polynomial(const ThreeTerms& x, const Constant (&c)[Count]) {
  if constexpr (First < FineSteps && First + 1 < Count) {
    return aie::add(widen(c[First]),
                    fine_product(x, three_terms(fine_polynomial<FineSteps, First + 1>(x, c))));
  } else {
    return widen(polynomial<Count, First>(Terms{x.high, x.middle}, c));
  }
}

/// x + correction, or x where the correction is zero or not finite, as it is beside a special value.
OPLIB_INLINE Wide plus_correction(const Wide& x, const Wide& correction) {
  const Kinds is = classify(upper_half(correction));
  return detail::select(aie::add(x, correction), x, is.zero | is.infinite | is.nan);
}

}  // namespace oplib::detail
