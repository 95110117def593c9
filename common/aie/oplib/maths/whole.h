#pragma once
#include "oplib/abs.h"

// Floats rounded to whole numbers, exactly.
namespace oplib::detail {

enum class Towards { kNearestEven, kZero, kBelow, kAbove };

template <Towards Way>
OPLIB_INLINE Wide whole(const Wide& x) {
  constexpr int16 kAllWhole = nearest_bfloat(0x1p23F);
  const Bits upper = upper_half(x);
  const Wide size = oplib::abs(x);
  // From 2^23 on a float has no bit for a fraction.
  const Mask has_fraction = aie::lt(magnitude(upper), kAllWhole);
  const Narrow rounder = aie::select(exact(0.0F), exact(0x1p23F), has_fraction);
  Wide result = aie::sub(aie::add(size, rounder), rounder);
  if constexpr (Way != Towards::kNearestEven) {
    const Mask negative = aie::lt(upper, int16{0});
    const Mask outwards = Way == Towards::kZero ? Mask(false) : Way == Towards::kBelow ? negative : ~negative;
    const Kinds excess = classify(upper_half(aie::sub(result, size)));
    const Mask moved = has_fraction & ~excess.zero;
    Narrow step = aie::select(exact(0.0F), exact(1.0F), moved & outwards & excess.negative);
    step = aie::select(step, exact(-1.0F), moved & ~outwards & ~excess.negative);
    result = aie::add(result, step);
  }
  return with_upper_half(result, aie::bit_or(aie::bit_and(kSignBit, upper), magnitude(upper_half(result))));
}

template <Towards Way>
OPLIB_INLINE Narrow whole(const Narrow& x) {
  return narrow(whole<Way>(widen(x)));
}

}  // namespace oplib::detail
