#pragma once
#include "oplib/best_values.h"
#include "oplib/cast.h"
#include "oplib/tile.h"

// The kernel side of top_k.py. The origins are the indices at which a step's piece and the tile's segment
// start. The workspace holds the list of candidates.
namespace oplib {

/// Where Tile::param has what.
namespace top_k_param {
enum Flags : unsigned { kReadsCandidates = 1, kWritesCandidates = 2, kSpreadsPlanes = 4 };
enum : unsigned {
  kRows,
  kCount,
  kLargest,
  kFlags,
  kRoom,
  kPieceStride,
  kPieceLength,
  kSegmentStride,
  kSegmentLength,
  kRowLength,
  kEnd
};
}  // namespace top_k_param

inline constexpr unsigned kTopKParams = tile_params(2, top_k_param::kEnd);
inline constexpr unsigned kTopKPlanesParams = kTopKParams;

namespace detail {

/// Both zeros have one key, so an index carries its value's sign in this bit, where that is wanted.
inline constexpr int32 kSignInIndex = std::numeric_limits<int32>::min();

/// How many values of this step's piece are neither the next piece's nor the next segment's.
OPLIB_INLINE unsigned own_values(const Tile<2>& tile) {
  using namespace top_k_param;
  const bool is_last_segment = tile.origin(1) + tile.param(kSegmentLength) == tile.param(kRowLength);
  const auto segment = static_cast<int32>(tile.param(is_last_segment ? kSegmentLength : kSegmentStride));
  const auto piece = static_cast<int32>(tile.param(tile.is_last_step() ? kPieceLength : kPieceStride));
  const int32 left = tile.origin(1) + segment - tile.origin(0);
  return left < 0 ? 0 : piece < left ? piece : left;
}

template <bool KeepsSigns, typename Operand, typename Key, typename Before>
OPLIB_APART void write_candidates(const Operand* __restrict values, unsigned count, int32 first_index,
                                  bool largest, Key* __restrict keys, int32* __restrict indices,
                                  Before before) {
  const auto numbers = counting_from(first_index).lanes;
  pipelined_repeating(vectors_for(count), [&](unsigned vector) OPLIB_LAMBDA {
    const unsigned at = vector * kLanes;
    const auto x = before(load(values + at));
    store(keys + at, sort_keys(x, largest));
    auto index = aie::add(numbers, static_cast<int32>(at));
    if constexpr (KeepsSigns) {
      const auto bits = widen(x).template to_vector<float>().template cast_to<int32>();
      index = aie::bit_or(index, aie::bit_and(kSignInIndex, bits));
    }
    aie::store_v(indices + at, index);
  });
}

template <typename Key>
OPLIB_APART void copy_candidates(const Key* __restrict keys, const int32* __restrict indices, unsigned count,
                                 Key* __restrict to_keys, int32* __restrict to_indices) {
  pipelined_repeating(vectors_for(count), [&](unsigned vector) OPLIB_LAMBDA {
    store(to_keys + vector * kLanes, load(keys + vector * kLanes));
    store(to_indices + vector * kLanes, load(indices + vector * kLanes));
  });
}

/// Writes the values at the first `count` places.
OPLIB_APART void pick_lanes(const int32* __restrict values, const uint16* __restrict places, unsigned count,
                            int32* __restrict lanes) {
  aie::store_v(lanes, aie::zeros<int32, kLanes>());
  pipelined_repeating(count < kLanes ? count : kLanes,
                      [&](unsigned lane) OPLIB_LAMBDA { lanes[lane] = values[places[lane]]; });
}

OPLIB_INLINE aie::vector<int32, kLanes> picked(const int32* values, const uint16* places, unsigned count) {
  alignas(64) int32 lanes[kLanes];
  pick_lanes(values, places, count, lanes);
  return aie::load_v<kLanes>(lanes);
}

/// Calls `finish(list, places, count, to)` for each vector of a row's result, with the places of its
/// candidates, how many are left, and where it lies in the output.
template <bool KeepsSigns, typename Operand, typename Before, typename Finish>
OPLIB_INLINE void search_rows(const Tile<2>& tile, Before before, Finish finish) {
  using namespace top_k_param;
  using Value = decltype(before(Lanes<Operand>()));
  using Key = typename ElementOf<decltype(sort_keys(Value(), true))>::Type;
  const unsigned k = tile.param(kCount);
  const unsigned pitch = vectors_for(k) * kLanes;
  const BestValues<Key, std::is_same_v<Value, Narrow> ? 16 : 0> best(tile.workspace<ListState<Key>>(),
                                                                     tile.param(kRoom), k);
  const bool reads_candidates = (tile.param(kFlags) & kReadsCandidates) != 0;
  const unsigned count = reads_candidates ? k : own_values(tile);
  const int32 first_index = tile.origin(0);
  for (unsigned row = 0; row < tile.param(kRows); ++row) {
    if (tile.is_first_step()) best.clear();
    best.offer(count, [&](Key* keys, int32* indices) OPLIB_LAMBDA {
      if (reads_candidates) {
        const Key* const found = tile.input<Key>(0);
        copy_candidates(found, reinterpret_cast<const int32*>(found + pitch), k, keys, indices);
      } else {
        const Operand* const values =
            tile.input<Operand>(0) + row * vectors_for(tile.param(kPieceLength)) * kLanes;
        write_candidates<KeepsSigns>(values, count, first_index, tile.param(kLargest) != 0, keys, indices,
                                     before);
      }
    });
    if (!tile.is_last_step()) continue;
    if ((tile.param(kFlags) & kWritesCandidates) != 0) {
      best.keep_best();
      Key* const found = tile.output<Key>();
      copy_candidates(best.keys(), best.indices(), k, found, reinterpret_cast<int32*>(found + pitch));
    } else {
      const uint16* const places = best.order();
      for (unsigned at = 0; at < k; at += kLanes) finish(best, places + at, k - at, row * pitch + at);
    }
  }
}

}  // namespace detail

template <typename Result, typename Operand, typename In1, typename In2, typename Out, typename Before,
          typename After>
OPLIB_INLINE void top_k(In1& in1, In2& in2, Out& out, const uint32_t (&params)[kTopKParams], Before before,
                        After after) {
  for_tile<2>(in1, in2, out, params, [&](const Tile<2>& tile) OPLIB_LAMBDA {
    const auto finish = [&](const auto& best, const uint16* places, unsigned count, unsigned to)
                            OPLIB_LAMBDA {
                              store(tile.output<Result>() + to,
                                    after(Integers<int32>{detail::picked(best.indices(), places, count)}));
                            };
    detail::search_rows<false, Operand>(tile, before, finish);
  });
}

/// Of floats: a plane of the values, and one for each byte of their indices.
template <typename Result, typename Operand, typename In1, typename In2, typename Out, typename Before,
          typename After>
OPLIB_INLINE void top_k_planes(In1& in1, In2& in2, Out& out, const uint32_t (&params)[kTopKPlanesParams],
                               Before before, After after) {
  static_assert(sizeof(Result) == 2, "the planes are 16-bit floats");
  using namespace top_k_param;
  for_tile<2>(in1, in2, out, params, [&](const Tile<2>& tile) OPLIB_LAMBDA {
    const unsigned width = (tile.param(kFlags) & kSpreadsPlanes) != 0 ? 2 : 1;
    const unsigned plane = tile.param(kRows) * detail::vectors_for(tile.param(kCount)) * kLanes * width;
    const auto finish = [&](const auto& best, const uint16* places, unsigned count,
                            unsigned to) OPLIB_LAMBDA {
      const auto signed_indices = detail::picked(best.indices(), places, count);
      const auto keys = aie::bit_and(best.kValueBits, detail::picked(best.keys(), places, count));
      const auto bits = aie::bit_or(aie::abs(keys), aie::bit_and(detail::kSignInIndex, signed_indices));
      Result* const values = tile.output<Result>() + to * width;
      store(values, after(Wide(bits.template cast_to<float>())));
      const auto indices = aie::bit_and(~detail::kSignInIndex, signed_indices);
      detail::unrolled<sizeof(int32)>([&](unsigned byte) OPLIB_LAMBDA {
        const Integers<int32> digits{aie::bit_and(0xFF, aie::downshift(indices, 8 * byte))};
        store(values + (1 + byte) * plane, after(cast<float>(digits)));
      });
      if (width == 1) return;
      for (unsigned number = 0; number <= sizeof(int32); ++number) {
        auto* const bits16 = reinterpret_cast<uint16*>(values + number * plane);
        aie::store_v(bits16, aie::load_v<kLanes>(bits16).unpack().template cast_to<uint16>());
      }
    };
    detail::search_rows<true, Operand>(tile, before, finish);
  });
}

}  // namespace oplib
