#pragma once
#include "oplib/lane_numbers.h"
#include "oplib/reductions.h"
#include "oplib/tile.h"

// The kernel side of running_sum.py. The one origin is the number of a chunk within its row.
namespace oplib {

/// Where Tile::param has what.
namespace running_sum_param {
enum : unsigned {
  kRows,
  kLength,
  kExclusive,
  kReverse,
  /// Whether the result is just the chunk's sum.
  kSumsOnly,
  /// How many chunks' sums the second input has.
  kChunks,
  kEnd
};
}  // namespace running_sum_param

inline constexpr unsigned kRunningSumParams = tile_params(1, running_sum_param::kEnd);
inline constexpr unsigned kRunningProductParams = kRunningSumParams;

namespace detail {

/// Each lane's value Count lanes later, or with `reverse` earlier, and neutral values behind them.
template <typename Sum, unsigned Count, typename Total>
OPLIB_INLINE Total delayed(const Total& x, bool reverse) {
  const Total zero = Sum::template neutral<Total>();
  return reverse ? where(first_lanes(kLanes - Count), rotated<Count>(x), zero)
                 : where(first_lanes(Count), zero, rotated<kLanes - Count>(x));
}

template <typename Sum, unsigned Distance = 1, typename Total>
OPLIB_INLINE Total running_lanes(const Total& x, bool reverse) {
  if constexpr (Distance == kLanes) {
    return x;
  } else {
    return running_lanes<Sum, 2 * Distance>(Sum::merge(x, delayed<Sum, Distance>(x, reverse)), reverse);
  }
}

/// The sum of `values` from `begin` to `end`, in every lane.
template <typename Sum, typename T>
OPLIB_INLINE Lanes<T> sum_between(const T* values, int32 begin, int32 end) {
  Lanes<T> sum = Sum::template neutral<Lanes<T>>();
  for (int32 at = 0; at < end; at += kLanes)
    sum = where(first_lanes(end - at) & ~first_lanes(begin - at), Sum::merge(sum, load(values + at)), sum);
  return across_lanes<Sum>(sum);
}

/// `Sum` says how two values make one: a product is the other kind of sum.
template <typename Sum, typename Result, typename Operand, typename In1, typename In2, typename Out,
          typename Before, typename After>
OPLIB_INLINE void running_total(In1& in1, In2& in2, Out& out, const uint32_t (&params)[kRunningSumParams],
                                Before before, After after) {
  using namespace running_sum_param;
  using Total = decltype(Sum::template neutral<decltype(before(Lanes<Operand>()))>());
  using Stored = typename ElementOf<Total>::Type;
  for_tile<1>(in1, in2, out, params, [&](const Tile<1>& tile) OPLIB_LAMBDA {
    const unsigned vectors = (tile.param(kLength) + kLanes - 1) / kLanes;
    const bool reverse = tile.param(kReverse) != 0;
    const auto chunks = static_cast<int32>(tile.param(kChunks));
    const Total zero = Sum::template neutral<Total>();
    const Total start = sum_between<Sum>(tile.input<Stored>(1), reverse ? tile.origin(0) + 1 : 0,
                                         reverse ? chunks : tile.origin(0));
    for (unsigned row = 0; row < tile.param(kRows); ++row) {
      Total carried = start;
      for (unsigned done = 0; done < vectors; ++done) {
        const unsigned column = (reverse ? vectors - 1 - done : done) * kLanes;
        const unsigned at = row * vectors * kLanes + column;
        const Total values = where(first_lanes(static_cast<int32>(tile.param(kLength) - column)),
                                   Sum::merge(zero, before(load(tile.input<Operand>(0) + at))), zero);
        if (tile.param(kSumsOnly) == 0) {
          const Total counted = tile.param(kExclusive) != 0 ? delayed<Sum, 1>(values, reverse) : values;
          store(tile.output<Result>() + at, after(Sum::merge(carried, running_lanes<Sum>(counted, reverse))));
        }
        carried = Sum::merge(carried, across_lanes<Sum>(values));
      }
      if (tile.param(kSumsOnly) != 0) store(tile.output<Stored>(), carried);
    }
  });
}

}  // namespace detail

template <typename Result, typename Operand, typename In1, typename In2, typename Out, typename Before,
          typename After>
OPLIB_INLINE void running_sum(In1& in1, In2& in2, Out& out, const uint32_t (&params)[kRunningSumParams],
                              Before before, After after) {
  detail::running_total<detail::Arithmetic<false>, Result, Operand>(in1, in2, out, params, before, after);
}

template <typename Result, typename Operand, typename In1, typename In2, typename Out, typename Before,
          typename After>
OPLIB_INLINE void running_product(In1& in1, In2& in2, Out& out, const uint32_t (&params)[kRunningSumParams],
                                  Before before, After after) {
  detail::running_total<detail::Arithmetic<true>, Result, Operand>(in1, in2, out, params, before, after);
}

}  // namespace oplib
