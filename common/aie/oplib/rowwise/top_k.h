#pragma once
#include "oplib/best_values.h"
#include "oplib/lane_numbers.h"
#include "oplib/reductions.h"
#include "oplib/tile.h"

// The kernel side of top_k.py. The origins are the indices at which a step's piece and the tile's segment
// start. The workspace holds the heap's size, and from its second vector on the heap.
namespace oplib {

/// Where Tile::param has what.
namespace top_k_param {
enum Flags : unsigned { kReadsCandidates = 1, kWritesCandidates = 2 };
enum : unsigned {
  kRows,
  kCount,
  kLargest,
  kFlags,
  kPieceStride,
  kPieceLength,
  kSegmentStride,
  kSegmentLength,
  kRowLength,
  kEnd
};
}  // namespace top_k_param

inline constexpr unsigned kTopKParams = tile_params(2, top_k_param::kEnd);

namespace detail {

/// How many values of this step's piece are neither the next piece's nor the next segment's.
OPLIB_INLINE int32 own_values(const Tile<2>& tile) {
  using namespace top_k_param;
  const bool is_last_segment = tile.origin(1) + tile.param(kSegmentLength) == tile.param(kRowLength);
  const auto segment = static_cast<int32>(tile.param(is_last_segment ? kSegmentLength : kSegmentStride));
  const auto piece = static_cast<int32>(tile.param(tile.is_last_step() ? kPieceLength : kPieceStride));
  const int32 left = tile.origin(1) + segment - tile.origin(0);
  return piece < left ? piece : left;
}

template <typename Key, typename Operand, typename Before>
OPLIB_INLINE void offer_values(BestValues<Key>& best, const Operand* values, int32 count, int32 first_index,
                               bool largest, Before before) {
  for (int32 at = 0; at < count; at += kLanes) {
    Integers<Key> keys = sort_keys(before(load(values + at)));
    if (!largest)
      keys = by_halves(keys, keys, [](const auto& half, const auto&) { return aie::bit_not(half); });
    const Truths promising = best.may_take(keys) & first_lanes(count - at);
    if (promising.empty()) continue;
    alignas(64) Key lanes[kLanes];
    store(lanes, keys);
    for (int32 lane = 0; lane < static_cast<int32>(kLanes); ++lane) {
      if (promising.test(lane)) best.offer({lanes[lane], first_index + at + lane});
    }
  }
}

template <typename Result, typename Key, typename After>
OPLIB_INLINE void store_indices(Result* to, const Candidate<Key>* best, unsigned count, After after) {
  for (unsigned at = 0; at < count; at += kLanes) {
    alignas(64) int32 indices[kLanes];
    for (unsigned lane = 0; lane < kLanes; ++lane)
      indices[lane] = at + lane < count ? best[at + lane].index : 0;
    store(to + at, after(load(indices)));
  }
}

}  // namespace detail

template <typename Result, typename Operand, typename In1, typename In2, typename Out, typename Before,
          typename After>
OPLIB_INLINE void top_k(In1& in1, In2& in2, Out& out, const uint32_t (&params)[kTopKParams], Before before,
                        After after) {
  using namespace top_k_param;
  using Key = typename detail::ElementOf<decltype(detail::sort_keys(before(Lanes<Operand>())))>::Type;
  using Candidate = detail::Candidate<Key>;
  for_tile<2>(in1, in2, out, params, [&](const Tile<2>& tile) OPLIB_LAMBDA {
    const auto pitch_of = [](unsigned length) { return (length + kLanes - 1) / kLanes * kLanes; };
    const unsigned count = tile.param(kCount);
    const int32 own = detail::own_values(tile);
    unsigned& size = *tile.workspace<unsigned>();
    if (tile.is_first_step()) size = 0;
    detail::BestValues<Key> best(tile.workspace<Candidate>() + 64 / sizeof(Candidate), size, count);

    for (unsigned row = 0; row < tile.param(kRows); ++row) {
      if ((tile.param(kFlags) & kReadsCandidates) != 0) {
        for (int32 at = 0; at < own; ++at) best.offer(tile.input<Candidate>(0)[at]);
      } else {
        detail::offer_values(best, tile.input<Operand>(0) + row * pitch_of(tile.param(kPieceLength)), own,
                             tile.origin(0), tile.param(kLargest) != 0, before);
      }
      if (!tile.is_last_step()) continue;
      const Candidate* sorted = best.sorted();
      if ((tile.param(kFlags) & kWritesCandidates) != 0) {
        for (unsigned at = 0; at < count; ++at) tile.output<Candidate>()[at] = sorted[at];
      } else {
        detail::store_indices(tile.output<Result>() + row * pitch_of(count), sorted, count, after);
      }
    }
  });
}

}  // namespace oplib
