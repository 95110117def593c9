#pragma once
#include "oplib/products.h"

// The kernel side of matmul.py.
namespace oplib {

inline constexpr unsigned kMatmulParams = product_param::kCount;
inline constexpr unsigned kIntegerMatmulParams = kMatmulParams;

namespace detail {

template <typename Zeros, typename Sum, typename Result, typename Left, typename Right, typename... Extras>
OPLIB_INLINE void matmul_call(const ProductCall& call, auto before_left, auto before_right, auto after) {
  if (call.is_first()) clear_sums<Zeros>(call);
  stash_extras<Extras...>(call, kBlockValues * sizeof(Right));
  if (const PieceDepth depth = piece_depth(call); depth.values > 0) {
    const auto left = ready_factor<Left>(call, Side::kLeft, call.left, call.row_blocks(), depth, before_left);
    const auto right = take_right_factor<Zeros, Right>(call, depth, before_right);
    add_rows<Zeros>(call, left, right, 0, call.row_blocks(), depth.blocks());
  }
  if (call.is_last()) finish_tile<Zeros, Sum, Result, Left, Right, Extras...>(call, after);
}

}  // namespace detail

/// Sums in fp32. The first two functions are applied to each value of a factor. `after` takes each sum, and
/// the value of each extra at its place.
template <typename Result, typename Left, typename Right, typename... Extras>
OPLIB_INLINE void matmul(auto& by_column, auto& by_row, auto& out, const uint32_t (&params)[kMatmulParams],
                         auto before_left, auto before_right, auto after) {
  detail::for_product_call(by_column, by_row, out, params, [&](const detail::ProductCall& call) OPLIB_LAMBDA {
    detail::matmul_call<NoZeroPoints, float, Result, Left, Right, Extras...>(call, before_left, before_right,
                                                                             after);
  });
}

/// Of 8-bit integers less their zero points, summed exactly in int32.
template <typename Zeros, typename Result, typename Left, typename Right, typename... Extras>
OPLIB_INLINE void integer_matmul(auto& by_column, auto& by_row, auto& out,
                                 const uint32_t (&params)[kMatmulParams], auto after) {
  detail::for_product_call(by_column, by_row, out, params, [&](const detail::ProductCall& call) OPLIB_LAMBDA {
    detail::matmul_call<Zeros, int32, Result, Left, Right, Extras...>(call, Unchanged{}, Unchanged{}, after);
  });
}

}  // namespace oplib
