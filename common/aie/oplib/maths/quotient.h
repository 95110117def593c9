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

/// a / b, from the quotient of their mantissas and from their upper halves.
OPLIB_INLINE Wide assemble_quotient(const Wide& of_mantissas, const Bits& a, const Bits& b) {
  const Kinds top = classify(a);
  const Kinds bottom = classify(b);
  return assemble(
      of_mantissas, aie::sub(exponent_of(a), exponent_of(b)),
      {.negative = aie::lt(aie::bit_xor(a, b), int16{0}),
       .zero = top.zero | bottom.infinite,
       .infinite = top.infinite | bottom.zero,
       .nan = top.nan | bottom.nan | (top.zero & bottom.zero) | (top.infinite & bottom.infinite)});
}

/// 1 / x, for a positive x that is far from the ends of the range.
template <typename Factor>
OPLIB_INLINE Wide plain_reciprocal(const Factor& x) {
  const Narrow inverse = rough_reciprocal(high_term(x));
  return refine_quotient(inverse, broadcast_wide(1.0F), x, inverse);
}

}  // namespace oplib::detail
