#pragma once
#include "oplib/abs.h"
#include "oplib/add.h"

namespace oplib::detail {

template <typename T>
struct Division {
  Integers<T> quotient;
  Integers<T> remainder;
};

/// As C divides, but nothing traps: a divisor of 0 gives the quotient 0, and the lowest value over -1 wraps.
/// It is long division, a bit at a time in all lanes, where the scalar unit would take each lane alone.
template <typename T>
OPLIB_INLINE Division<T> divide(const Integers<T>& a, const Integers<T>& b) {
  using Unsigned = std::make_unsigned_t<T>;
  const Integers<Unsigned> zero = integer<Unsigned>(0);
  const Integers<Unsigned> one = integer<Unsigned>(1);
  const auto divisor = wrapped<Unsigned>(oplib::abs(b));
  // The dividend's bits leave at the top as the quotient's come in at the bottom.
  auto digits = wrapped<Unsigned>(oplib::abs(a));
  Integers<Unsigned> rest = zero;
  for (unsigned bit = 0; bit < kBitsOf<T>; ++bit) {
    rest = oplib::add(oplib::add(rest, rest), shifted_down<kBitsOf<T> - 1>(digits));
    const Truths too_small = oplib::less(rest, divisor);
    rest = oplib::where(too_small, rest, oplib::sub(rest, divisor));
    digits = oplib::add(oplib::add(digits, digits), oplib::where(too_small, zero, one));
  }
  const auto quotient = wrapped<T>(oplib::where(oplib::less(zero, divisor), digits, zero));
  const Truths negative_a = oplib::less(a, integer<T>(0));
  const Truths negative_b = oplib::less(b, integer<T>(0));
  return {oplib::where(oplib::where(negative_a, ~negative_b, negative_b), oplib::neg(quotient), quotient),
          oplib::where(negative_a, oplib::neg(wrapped<T>(rest)), wrapped<T>(rest))};
}

}  // namespace oplib::detail
