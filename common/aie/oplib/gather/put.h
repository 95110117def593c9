#pragma once
#include "oplib/add.h"
#include "oplib/cast.h"
#include "oplib/lane_numbers.h"
#include "oplib/max.h"
#include "oplib/min.h"
#include "oplib/mul.h"
#include "oplib/tile.h"

// The kernel side of put.py. A core holds a tile of the result while all updates stream past, and applies
// those whose place is in it, in order.
namespace oplib {

namespace put_input {
enum : unsigned { kPlaces, kUpdates, kData };
}  // namespace put_input

/// The tile's first place, and the first of its lines that this step's data has.
namespace put_origin {
enum : unsigned { kPlace, kDataLine, kEnd };
}  // namespace put_origin

/// Where Tile::param has what. Pitches count elements.
namespace put_param {
enum : unsigned {
  /// If not 0, the tile is one row, and each place has a line of this many vectors.
  kLineVectors,
  kRows,
  kLength,
  kPitch,
  /// How much higher the places of each next row are.
  kRowPlaces,
  kPlacePitch,
  kUpdatePitch,
  /// A step's updates. The last step has more, which the others share with their successors.
  kUpdates,
  kLastUpdates,
  /// The lines of data that each step brings, or 0 if each brings all.
  kDataLines,
  kFlagBytes,
  kEnd
};
}  // namespace put_param

inline constexpr unsigned kPutParams = tile_params(put_origin::kEnd, put_param::kEnd);
inline constexpr unsigned kScatterParams = kPutParams;
inline constexpr unsigned kSumByPlaceParams = kPutParams;
inline constexpr unsigned kMaxUnpoolParams = kPutParams;

/// What becomes of a value and its update.
struct ScatterNone {};
struct ScatterAdd {
  OPLIB_INLINE static auto of(const auto& value, const auto& update) { return oplib::add(value, update); }
};
struct ScatterMul {
  OPLIB_INLINE static auto of(const auto& value, const auto& update) { return oplib::mul(value, update); }
};
struct ScatterMax {
  OPLIB_INLINE static auto of(const auto& value, const auto& update) { return oplib::max(value, update); }
};
struct ScatterMin {
  OPLIB_INLINE static auto of(const auto& value, const auto& update) { return oplib::min(value, update); }
};

namespace detail {

using PutTile = Tile<put_origin::kEnd>;

/// The start of the workspace. A flag for each line follows, and then the totals of a reduction.
struct PutStage {
  uint32 places[kLanes];
  uint64 updates[kLanes];
};

template <typename To, typename From>
OPLIB_APART void convert_vectors(To* __restrict to, const From* from, unsigned count) {
  pipelined_repeating(count, [&](unsigned vector)
                                 OPLIB_LAMBDA { store(to + vector * kLanes, load(from + vector * kLanes)); });
}

template <typename Reduction, typename Total, typename From>
OPLIB_APART void reduce_vectors(Total* __restrict totals, const From* from, unsigned count) {
  pipelined_if_long(count, [&](unsigned vector) OPLIB_LAMBDA {
    Total* const at = totals + vector * kLanes;
    store(at, Reduction::of(load(at), load(from + vector * kLanes)));
  });
}

OPLIB_APART void clear_bytes(uint8* __restrict bytes, unsigned count) {
  pipelined_repeating(count / kLanes, [&](unsigned vector) OPLIB_LAMBDA {
    aie::store_v(bytes + vector * kLanes, aie::zeros<uint8, kLanes>());
  });
}

template <typename Reduction, typename Total>
OPLIB_INLINE void update_value(Total* row, unsigned place, Total update) {
  if constexpr (std::is_same_v<Reduction, ScatterNone>) {
    row[place] = update;
  } else {
    // The scalar unit has no floats.
    Total* const at = row + place / kLanes * kLanes;
    Lanes<Total> updates;
    if constexpr (std::is_integral_v<Total>) {
      updates = integer<Total>(update);
    } else {
      updates = broadcast_wide(update);
    }
    const Truths is_its_lane = aie::eq(counting_from(0).lanes, static_cast<int32>(place % kLanes));
    store(at, oplib::where(is_its_lane, Reduction::of(load(at), updates), load(at)));
  }
}

/// Data and updates reach a line in either order, so whichever is first fills it.
template <typename Reduction, typename Total, typename From>
OPLIB_INLINE void update_line(Total* line, uint8& is_filled, const From* from, unsigned vectors,
                              bool replaces) {
  if (is_filled == 0 || (replaces && std::is_same_v<Reduction, ScatterNone>)) {
    convert_vectors(line, from, vectors);
  } else if constexpr (!std::is_same_v<Reduction, ScatterNone>) {
    reduce_vectors<Reduction>(line, from, vectors);
  }
  is_filled = 1;
}

template <typename Reduction, typename Data, typename Total>
OPLIB_INLINE void take_in_data(const PutTile& tile, Total* totals, uint8* flags) {
  using namespace put_param;
  const unsigned lines = tile.param(kDataLines);
  if (tile.is_first_step()) {
    const unsigned values = tile.param(kRows) * tile.param(kPitch);
    for (unsigned done = 0; done < tile.param(kFlagBytes); done += kLanes)
      aie::store_v(flags + done, aie::broadcast<uint8, kLanes>(lines == 0));
    if constexpr (std::is_void_v<Data>) {
      clear_bytes(reinterpret_cast<uint8*>(totals), values * sizeof(Total));
    } else if (lines == 0) {
      convert_vectors(totals, tile.input<Data>(put_input::kData), values / kLanes);
    }
  }
  if constexpr (!std::is_void_v<Data>) {
    const unsigned vectors = tile.param(kLineVectors);
    const unsigned first = tile.origin(put_origin::kDataLine);
    for (unsigned line = 0; line < lines; ++line)
      update_line<Reduction>(totals + (first + line) * vectors * kLanes, flags[first + line],
                             tile.input<Data>(put_input::kData) + line * vectors * kLanes, vectors, false);
  }
}

/// Counted from `first`. Lanes from `count` on, and places before `first`, are beyond every tile.
template <typename Place>
OPLIB_INLINE aie::vector<uint32, kLanes> places_from(const Place* given, int32 first, int32 count) {
  const auto places = load(given);
  const Integers<int32> whole = oplib::cast<int32>(places);
  Truths counts = first_lanes(count);
  if constexpr (sizeof(Place) > sizeof(int32)) counts = counts & aie::eq(places.high, int32{0});
  return aie::select(aie::broadcast<int32, kLanes>(-1), aie::sub(whole.lanes, first), counts)
      .template cast_to<uint32>();
}

template <typename Reduction, typename Result, typename Data, typename Place, typename Update>
OPLIB_INLINE void put_tile(const PutTile& tile) {
  using namespace put_param;
  constexpr bool kReplaces = std::is_same_v<Reduction, ScatterNone>;
  constexpr int32 kNoLane = kLanes;
  using Total = std::conditional_t<kReplaces || std::is_integral_v<Result>, Result, float>;
  PutStage& stage = *tile.workspace<PutStage>();
  uint8* const flags = tile.workspace<uint8>() + sizeof(PutStage);
  Total* const totals =
      kReplaces ? tile.output<Total>() : reinterpret_cast<Total*>(flags + tile.param(kFlagBytes));
  take_in_data<Reduction, Data>(tile, totals, flags);

  const unsigned vectors = tile.param(kLineVectors);
  const unsigned length = tile.param(kLength);
  const unsigned count = tile.param(tile.is_last_step() ? kLastUpdates : kUpdates);
  auto* const staged = reinterpret_cast<Total*>(stage.updates);
  for (unsigned row = 0; row < tile.param(kRows); ++row) {
    const int32 first = tile.origin(put_origin::kPlace) + row * tile.param(kRowPlaces);
    const Place* const given = tile.input<Place>(put_input::kPlaces) + row * tile.param(kPlacePitch);
    const Update* const updates = tile.input<Update>(put_input::kUpdates) + row * tile.param(kUpdatePitch);
    for (unsigned done = 0; done < count; done += kLanes) {
      const auto places = places_from(given + done, first, count - done);
      // The lanes whose place is in the tile, and kNoLane in the others.
      auto hits = aie::select(kNoLane, counting_from(0).lanes, aie::lt(places, length));
      int32 lane = aie::reduce_min(hits);
      if (lane == kNoLane) continue;
      aie::store_v(stage.places, places);
      if (vectors == 0) store(staged, load(updates + done));
      for (; lane != kNoLane; lane = aie::reduce_min(hits)) {
        hits = aie::select(hits, kNoLane, aie::eq(hits, lane));
        const unsigned place = stage.places[lane];
        if (vectors == 0) {
          update_value<Reduction>(totals + row * tile.param(kPitch), place, staged[lane]);
        } else {
          update_line<Reduction>(totals + place * vectors * kLanes, flags[place],
                                 updates + (done + lane) * vectors * kLanes, vectors, true);
        }
      }
    }
  }
  if (!kReplaces && tile.is_last_step())
    convert_vectors(tile.output<Result>(), totals, tile.param(kRows) * tile.param(kPitch) / kLanes);
}

}  // namespace detail

/// With a Data of void, the result starts from zeros.
template <typename Reduction, typename Result, typename Data, typename Place, typename Update, typename In1,
          typename In2, typename Out>
OPLIB_INLINE void scatter(In1& in1, In2& in2, Out& out, const uint32_t (&params)[kScatterParams]) {
  for_tile<put_origin::kEnd>(in1, in2, out, params, [](const detail::PutTile& tile) OPLIB_LAMBDA {
    detail::put_tile<Reduction, Result, Data, Place, Update>(tile);
  });
}

template <typename Result, typename Data, typename Place, typename Update, typename In1, typename In2,
          typename Out>
OPLIB_INLINE void put(In1& in1, In2& in2, Out& out, const uint32_t (&params)[kPutParams]) {
  scatter<ScatterNone, Result, Data, Place, Update>(in1, in2, out, params);
}

template <typename Result, typename Update, typename Place, typename In1, typename In2, typename Out>
OPLIB_INLINE void sum_by_place(In1& in1, In2& in2, Out& out, const uint32_t (&params)[kSumByPlaceParams]) {
  scatter<ScatterAdd, Result, void, Place, Update>(in1, in2, out, params);
}

template <typename Result, typename Update, typename Place, typename In1, typename In2, typename Out>
OPLIB_INLINE void max_unpool(In1& in1, In2& in2, Out& out, const uint32_t (&params)[kMaxUnpoolParams]) {
  scatter<ScatterNone, Result, void, Place, Update>(in1, in2, out, params);
}

}  // namespace oplib
