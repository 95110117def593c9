#pragma once
#include "aie_api/detail/compare.h"

// Reductions over the lanes of one vector. The result has the element type, so integer sums wrap.
namespace aie {

namespace detail {

enum class Reduction { kAdd, kMax, kMin };

/// Folds the upper half onto the lower until one lane is left, which is the device's order of additions.
template <Reduction Kind, typename Values>
OPSMITH_INLINE auto fold(const Values& lanes) {
  if constexpr (Values::kSize == 1) {
    return lanes[0];
  } else {
    using Half = Lanes<typename Values::Value, Values::kSize / 2>;
    const auto low = read_block<Half>(lanes, 0);
    const auto high = read_block<Half>(lanes, 1);
    if constexpr (Kind == Reduction::kAdd) {
      return fold<Kind>(low + high);
    } else {
      return fold<Kind>(Kind == Reduction::kMax ? larger(low, high) : smaller(low, high));
    }
  }
}

}  // namespace detail

template <typename T, unsigned N>
OPSMITH_INLINE T reduce_add(const vector<T, N>& v) {
  OPSMITH_COST({detail::Op::kHalving, __builtin_ctz(N)});
  return detail::fold<detail::Reduction::kAdd>(detail::values(v));
}

template <typename T, unsigned N>
OPSMITH_INLINE T reduce_max(const vector<T, N>& v) {
  OPSMITH_COST({detail::Op::kHalving, __builtin_ctz(N)});
  return detail::fold<detail::Reduction::kMax>(detail::values(v));
}

template <typename T, unsigned N>
OPSMITH_INLINE T reduce_min(const vector<T, N>& v) {
  OPSMITH_COST({detail::Op::kHalving, __builtin_ctz(N)});
  return detail::fold<detail::Reduction::kMin>(detail::values(v));
}

/// Lane k is the sum of argument k, and the other lanes are undefined.
template <typename T, unsigned N, typename... Rest>
OPSMITH_INLINE vector<T, N> reduce_add_v(const vector<T, N>& first, const Rest&... rest) {
  static_assert(sizeof...(Rest) < 4 && (std::is_same_v<Rest, vector<T, N>> && ...),
                "reduce_add_v takes one to four vectors of one type");
  return vector<T, N>(aie::reduce_add(first), aie::reduce_add(rest)...);
}

}  // namespace aie
