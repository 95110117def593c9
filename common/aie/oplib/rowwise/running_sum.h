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

namespace detail {

/// Each lane's value Count lanes later, or with `reverse` earlier, and zeros behind them.
template <unsigned Count, typename Total>
OPLIB_INLINE Total delayed(const Total& x, bool reverse) {
  const Total zero = Arithmetic<false>::neutral<Total>();
  return reverse ? where(first_lanes(kLanes - Count), rotated<Count>(x), zero)
                 : where(first_lanes(Count), zero, rotated<kLanes - Count>(x));
}

template <unsigned Distance = 1, typename Total>
OPLIB_INLINE Total running_lanes(const Total& x, bool reverse) {
  if constexpr (Distance == kLanes) {
    return x;
  } else {
    return running_lanes<2 * Distance>(oplib::add(x, delayed<Distance>(x, reverse)), reverse);
  }
}

/// The sum of `values` from `begin` to `end`, in every lane.
template <typename T>
OPLIB_INLINE Lanes<T> sum_between(const T* values, int32 begin, int32 end) {
  Lanes<T> sum = Arithmetic<false>::neutral<Lanes<T>>();
  for (int32 at = 0; at < end; at += kLanes)
    sum = where(first_lanes(end - at) & ~first_lanes(begin - at), oplib::add(sum, load(values + at)), sum);
  return across_lanes<Arithmetic<false>>(sum);
}

}  // namespace detail

template <typename Result, typename Operand, typename In1, typename In2, typename Out, typename Before,
          typename After>
OPLIB_INLINE void running_sum(In1& in1, In2& in2, Out& out, const uint32_t (&params)[kRunningSumParams],
                              Before before, After after) {
  using namespace running_sum_param;
  using Sum = detail::Arithmetic<false>;
  using Total = decltype(Sum::neutral<decltype(before(Lanes<Operand>()))>());
  using Stored = typename detail::ElementOf<Total>::Type;
  for_tile<1>(in1, in2, out, params, [&](const Tile<1>& tile) OPLIB_LAMBDA {
    const unsigned vectors = (tile.param(kLength) + kLanes - 1) / kLanes;
    const bool reverse = tile.param(kReverse) != 0;
    const auto chunks = static_cast<int32>(tile.param(kChunks));
    const Total zero = Sum::neutral<Total>();
    const Total start = detail::sum_between(tile.input<Stored>(1), reverse ? tile.origin(0) + 1 : 0,
                                            reverse ? chunks : tile.origin(0));
    for (unsigned row = 0; row < tile.param(kRows); ++row) {
      Total carried = start;
      for (unsigned done = 0; done < vectors; ++done) {
        const unsigned column = (reverse ? vectors - 1 - done : done) * kLanes;
        const unsigned at = row * vectors * kLanes + column;
        const Total values = where(first_lanes(static_cast<int32>(tile.param(kLength) - column)),
                                   Sum::merge(zero, before(load(tile.input<Operand>(0) + at))), zero);
        if (tile.param(kSumsOnly) == 0) {
          const Total counted = tile.param(kExclusive) != 0 ? detail::delayed<1>(values, reverse) : values;
          store(tile.output<Result>() + at,
                after(oplib::add(carried, detail::running_lanes(counted, reverse))));
        }
        carried = oplib::add(carried, detail::across_lanes<Sum>(values));
      }
      if (tile.param(kSumsOnly) != 0) store(tile.output<Stored>(), carried);
    }
  });
}

}  // namespace oplib
