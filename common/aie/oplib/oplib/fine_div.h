#pragma once
#include "oplib/div.h"
#include "oplib/odd.h"
#include "oplib/three_terms.h"

namespace oplib {

/// `div` to the last bit of a float, at about three times the cost. A quotient that is a float is exact.
template <typename A, typename B>
OPLIB_INLINE Wide fine_div(const A& dividend, const B& divisor) {
  using namespace detail;
  const Wide rough = oplib::div(dividend, divisor);
  const ThreeTerms quotient = three_terms(rough);
  const ThreeTerms b = three_terms(widen(divisor));
  const Wide remainder =
      aie::sub(aie::msc(widen(dividend), quotient.high, b.high), lesser_products(quotient, b));
  // Below this, lesser terms are flushed to zero, and the remainder is wrong.
  constexpr float kLeast = 0x1p-100F;
  const Mask is_tiny = is_within(dividend, kLeast) | is_within(divisor, kLeast) | is_within(rough, kLeast);
  return oplib::where(is_tiny, rough, corrected(rough, oplib::div(remainder, divisor)));
}

}  // namespace oplib
