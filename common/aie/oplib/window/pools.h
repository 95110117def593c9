#pragma once
#include "oplib/window_max.h"
#include "oplib/window_order.h"

// The kernel side of pools.py. `before` is applied to each value of the input, and `after` to each result.
namespace oplib {

inline constexpr unsigned kMaxPoolParams = kWindowParams;
inline constexpr unsigned kSumPoolParams = kWindowParams;
inline constexpr unsigned kAveragePoolParams = kWindowParams;

template <typename Out, typename In>
OPLIB_INLINE void max_pool(auto& by_column, auto& by_row, auto& out, const uint32_t (&params)[kWindowParams],
                           auto before, auto after) {
  detail::window<detail::TapMax, Out, In>(by_column, by_row, out, params, before, after);
}

template <typename Out, typename In>
OPLIB_INLINE void sum_pool(auto& by_column, auto& by_row, auto& out, const uint32_t (&params)[kWindowParams],
                           auto before, auto after) {
  detail::window<detail::TapSum<false>, Out, In>(by_column, by_row, out, params, before, after);
}

/// The tiler's parameters are what makes the sum a mean.
template <typename Out, typename In>
OPLIB_INLINE void average_pool(auto& by_column, auto& by_row, auto& out,
                               const uint32_t (&params)[kWindowParams], auto before, auto after) {
  sum_pool<Out, In>(by_column, by_row, out, params, before, after);
}

template <typename Precision, typename Out, typename In>
OPLIB_INLINE void average_pool(auto& by_column, auto& by_row, auto& out,
                               const uint32_t (&params)[kWindowParams], auto before, auto after) {
  detail::ordered_window<detail::MeanTaps, detail::TapSum<true>, Out, In>(by_column, by_row, out, params,
                                                                          before, after);
}

}  // namespace oplib
