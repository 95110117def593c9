#pragma once
#include <utility>

#include "oplib/fields.h"

namespace oplib::detail {

/// Floats as integers in the same order, in which both zeros are equal.
template <typename Vector>
struct Rank {
  Vector rank;
  Mask nan;
};

template <typename Integer>
OPLIB_INLINE auto rank_of_bits(const aie::vector<Integer, kLanes>& bits) {
  constexpr unsigned kLowerBits = 8 * sizeof(Integer) - 16;
  const auto size = aie::bit_and(std::numeric_limits<Integer>::max(), bits);
  return Rank<aie::vector<Integer, kLanes>>{aie::select(size, aie::neg(size), aie::lt(bits, Integer{0})),
                                            aie::gt(size, Integer{kInfinity << kLowerBits})};
}

OPLIB_INLINE auto rank_of(const Narrow& x) {
  return rank_of_bits(x.cast_to<int16>());
}
OPLIB_INLINE auto rank_of(const Wide& x) {
  return rank_of_bits(x.to_vector<float>().cast_to<int32>());
}

/// The ranks of two floats of any kinds, as integers of one width.
OPLIB_INLINE auto ranks_of(const Narrow& a, const Narrow& b) {
  return std::pair(rank_of(a), rank_of(b));
}
template <typename A, typename B>
OPLIB_INLINE auto ranks_of(const A& a, const B& b) {
  return std::pair(rank_of(widen(a)), rank_of(widen(b)));
}

/// The greater or the lesser of two values: `b` if they are equal, and NaN if either is.
template <bool Greater, typename A, typename B>
OPLIB_INLINE auto extreme(const A& a, const B& b) {
  if constexpr (std::is_same_v<A, B>) {
    const auto left = rank_of(a);
    const auto right = rank_of(b);
    const Mask b_wins = Greater ? aie::ge(right.rank, left.rank) : aie::le(right.rank, left.rank);
    return detail::select(a, b, (b_wins & ~left.nan) | right.nan);
  } else {
    return extreme<Greater>(widen(a), widen(b));
  }
}

}  // namespace oplib::detail
