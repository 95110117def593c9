#pragma once
#include "oplib/fields.h"
#include "oplib/terms.h"

namespace oplib {

namespace detail {

inline constexpr float kLog2E = 1.44269504F;

/// 2 e^r for |r| < 0.4. With r = h + l it is 2 + 2r + h^2 + h (2l + h^2 (1/3 + h/12)): doubling spares the
/// large terms a coefficient, and with it a rounding. The two fractions are tuned to stand for the rest of
/// the series.
OPLIB_INLINE Wide doubled_exp(const Wide& r) {
  const Narrow h = narrow(r);
  const Wide l = aie::sub(r, h);
  const Wide square = aie::mul(h, h);
  const Narrow cubic = narrow(polynomial<0>(h, {0.335209996F, 0.0834960938F}));
  const Narrow linear = narrow(aie::mac(aie::add(l, l), narrow(square), cubic));
  return aie::mac(aie::add(aie::add(aie::add(r, r), broadcast_wide(2.0F)), square), h, linear);
}

/// The value mantissa * 2^exponent.
struct Scaled {
  Wide mantissa;
  Bits exponent;
};

/// e^x for |x| < 128. The device's exp2 is up to 6% off on aie2p, so this is a polynomial. `factor` is x in
/// one or two terms, and must be within 1/16 of it.
template <typename Factor>
OPLIB_INLINE Scaled scaled_exp(const Wide& x, const Factor& factor) {
  // At 1.5 * 2^23 a float has no bit for a fraction, and its lower half is the integer that was added.
  const Wide rounder = broadcast_wide(0x1.8p23F);
  const Wide shifted = aie::add(rounder, product(factor, terms(constant(kLog2E))));
  const Narrow n = narrow(aie::sub(shifted, rounder));

  // r = x - n ln 2, with ln 2 in three terms.
  Wide r = aie::msc(x, n, exact(0x1.62p-1F));
  r = aie::msc(r, n, exact(0x1.c8p-10F));
  r = aie::msc(r, n, exact(0x1.8p-20F));
  return {doubled_exp(r), aie::sub(lower_half(shifted), int16{1})};
}

/// e^x, negated where `negative` is set, and NaN where `invalid` is.
template <typename Value>
OPLIB_INLINE Wide signed_exp(const Value& x, const Mask& negative, const Mask& invalid) {
  constexpr int16 kLimit = nearest_bfloat(128.0F);
  const auto factor = terms(x);
  const Scaled result = scaled_exp(widen(x), factor);
  const Bits upper = upper_half(high_term(factor));
  const Kinds is = classify(upper);
  const Mask far = aie::ge(magnitude(upper), kLimit);
  return assemble(result.mantissa, result.exponent,
                  {.negative = negative,
                   .zero = far & is.negative,
                   .infinite = far & ~is.negative,
                   .nan = is.nan | invalid});
}

}  // namespace detail

template <typename X>
OPLIB_INLINE Wide exp(const X& x) {
  return detail::signed_exp(detail::value(x), detail::Mask(false), detail::Mask(false));
}

}  // namespace oplib
