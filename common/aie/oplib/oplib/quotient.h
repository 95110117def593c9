#pragma once
#include "oplib/fields.h"
#include "oplib/terms.h"

// Division of mantissas. The device's own inv works on one lane at a time.
namespace oplib::detail {

/// 1 / x to 8 bits, for a positive x that is far from the ends of the range.
OPLIB_INLINE Narrow rough_reciprocal(const Narrow& x) {
  // Negating the bits about those of 1 is exact for powers of two, and at most an eighth off between them.
  Narrow guess = from_bits(aie::sub(int16{2 * kOne}, upper_half(x)));
  const Wide one = broadcast_wide(1.0F);
  guess = narrow(aie::mac(widen(guess), guess, narrow(aie::msc(one, x, guess))));
  return narrow(aie::mac(widen(guess), guess, narrow(aie::msc(one, x, guess))));
}

/// Corrects a `guess` at a / b by its remainder.
template <typename Factor>
OPLIB_INLINE Wide refine_quotient(const Narrow& guess, const Wide& a, const Factor& b,
                                  const Narrow& inverse_b) {
  return aie::mac(widen(guess), narrow(subtract_product(a, guess, b)), inverse_b);
}

/// 1 / x, for a positive x that is far from the ends of the range.
template <typename Factor>
OPLIB_INLINE Wide plain_reciprocal(const Factor& x) {
  const Narrow inverse = rough_reciprocal(high_term(x));
  return refine_quotient(inverse, broadcast_wide(1.0F), x, inverse);
}

}  // namespace oplib::detail
