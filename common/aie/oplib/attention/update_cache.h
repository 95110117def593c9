#pragma once
#include "oplib/fields.h"
#include "oplib/storage.h"
#include "oplib/tile.h"

// The kernel side of update_cache.py. Each step of a tile brings some of the fresh rows.
namespace oplib {

namespace update_cache_param {
enum : unsigned { kRows, kFreshRows, kVectorsPerRow, kEnd };
}  // namespace update_cache_param

namespace update_cache_origin {
enum : unsigned { kRow, kFreshRow, kEnd };
}  // namespace update_cache_origin

inline constexpr unsigned kUpdateCacheParams =
    tile_params(update_cache_origin::kEnd, update_cache_param::kEnd);

namespace detail {

OPLIB_INLINE int32 within(int32 number, int32 most) {
  return number < 0 ? 0 : number < most ? number : most;
}

/// The whole number, not negative, that has these bits as a float. From 2^23 on it is only that large.
OPLIB_INLINE int32 count_of(uint32 bits) {
  constexpr int32 kMantissa = 23;
  const int32 exponent = static_cast<int32>(bits >> kMantissa) - kExponentBias;
  return static_cast<int32>((bits << 8 | 1U << 31) >> 8 >> within(kMantissa - exponent, 31));
}

/// Those from number `kept` on become zeros.
template <typename To, typename From>
OPLIB_APART void copy_vectors(To* __restrict to, const From* from, unsigned count, unsigned kept) {
  const Lanes<From> zero(aie::zeros<bfloat16, kLanes>());
  pipelined_repeating(count, [&](unsigned vector) OPLIB_LAMBDA {
    store(to + vector * kLanes, select(load(from + vector * kLanes), zero, Mask(vector >= kept)));
  });
}

}  // namespace detail

template <typename Result, typename Cache, typename Fresh, typename Start, typename In1, typename In2,
          typename Out>
OPLIB_INLINE void update_cache(In1& in1, In2& in2, Out& out, const uint32_t (&params)[kUpdateCacheParams]) {
  using namespace update_cache_param;
  static_assert(std::is_same_v<Start, float>);
  using Frame = Tile<update_cache_origin::kEnd>;
  for_tile<update_cache_origin::kEnd>(in1, in2, out, params, [](const Frame& tile) OPLIB_LAMBDA {
    const auto rows = static_cast<int32>(tile.param(kRows));
    const unsigned vectors = tile.param(kVectorsPerRow);
    // These count the tile's rows.
    const int32 start = detail::count_of(*tile.input<uint32>(2)) - tile.origin(update_cache_origin::kRow);
    const int32 fresh = start + tile.origin(update_cache_origin::kFreshRow);
    const int32 first = detail::within(fresh, rows);
    const int32 end = detail::within(fresh + static_cast<int32>(tile.param(kFreshRows)), rows);
    if (tile.is_first_step())
      detail::copy_vectors(tile.output<Result>(), tile.input<Cache>(0), rows * vectors,
                           detail::within(start, rows) * vectors);
    if (first == end) return;
    const unsigned count = (end - first) * vectors;
    detail::copy_vectors(tile.output<Result>() + first * vectors * kLanes,
                         tile.input<Fresh>(1) + (first - fresh) * vectors * kLanes, count, count);
  });
}

}  // namespace oplib
