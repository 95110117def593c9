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
enum : unsigned { kPlaceList, kUpdateList, kData };
}  // namespace put_input

/// The tile's first place, the first of its lines that this step's data has, and this step's first update.
namespace put_origin {
enum : unsigned { kPlace, kDataLine, kUpdate, kEnd };
}  // namespace put_origin

/// Where Tile::param has what. Pitches and steps count elements.
namespace put_param {
enum : unsigned {
  /// A step brings rows of updates. The last step has more, which the others share with their successors.
  kRows,
  kLastRows,
  kUpdates,
  kLastUpdates,
  kPlacePitch,
  kUpdatePitch,
  /// How far in the tile each next row, update and place is.
  kRowStep,
  kUpdateStep,
  kPlaceStep,
  /// How much higher the places of each next row are.
  kRowPlaces,
  kPlaces,
  kAllPlaces,
  kValues,
  /// If not 0, each update is a line of kPlaceStep values, and each place has a flag.
  kFlagBytes,
  /// The lines of data that each step brings, or 0 if each brings all.
  kDataLines,
  kEnd
};
}  // namespace put_param

inline constexpr unsigned kPutParams = tile_params(put_origin::kEnd, put_param::kEnd);
inline constexpr unsigned kPutRowsParams = kPutParams;
inline constexpr unsigned kScatterParams = kPutParams;
inline constexpr unsigned kSumByPlaceParams = kPutParams;
inline constexpr unsigned kMaxUnpoolParams = kPutParams;

/// Each update has its place, or else a row of updates has its first, and may go on at the axis' start.
struct ListedPlaces {};
struct LinearPlaces {};
struct CircularPlaces {};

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
OPLIB_INLINE void update_value(Total* totals, unsigned place, Total update) {
  if constexpr (std::is_same_v<Reduction, ScatterNone>) {
    totals[place] = update;
  } else {
    // The scalar unit has no floats.
    Total* const at = totals + place / kLanes * kLanes;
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
    const unsigned values = tile.param(kValues);
    for (unsigned done = 0; done < tile.param(kFlagBytes); done += kLanes)
      aie::store_v(flags + done, aie::broadcast<uint8, kLanes>(lines == 0));
    if constexpr (std::is_void_v<Data>) {
      clear_bytes(reinterpret_cast<uint8*>(totals), values * sizeof(Total));
    } else if (lines == 0) {
      convert_vectors(totals, tile.input<Data>(put_input::kData), values / kLanes);
    }
  }
  if constexpr (!std::is_void_v<Data>) {
    const unsigned vectors = tile.param(kPlaceStep) / kLanes;
    const unsigned first = tile.origin(put_origin::kDataLine);
    for (unsigned line = 0; line < lines; ++line)
      update_line<Reduction>(totals + (first + line) * vectors * kLanes, flags[first + line],
                             tile.input<Data>(put_input::kData) + line * vectors * kLanes, vectors, false);
  }
}

/// Those of a row's updates from number `done` on. One that names no place is negative.
template <typename Places, typename Place>
OPLIB_INLINE aie::vector<int32, kLanes> places_of(const PutTile& tile, const Place* given, unsigned done) {
  if constexpr (std::is_same_v<Places, ListedPlaces>) {
    const auto places = load(given + done);
    const auto whole = oplib::cast<int32>(places).lanes;
    if constexpr (sizeof(Place) > sizeof(int32))
      return aie::select(-1, whole, aie::eq(places.high, int32{0}));
    return whole;
  } else {
    if (*given < 0 || *given != static_cast<int32>(*given)) return aie::broadcast<int32, kLanes>(-1);
    const auto length = static_cast<int32>(tile.param(put_param::kAllPlaces));
    const int32 number = tile.origin(put_origin::kUpdate) + done;
    if constexpr (std::is_same_v<Places, LinearPlaces>) {
      return counting_from((*given < length ? static_cast<int32>(*given) : length) + number).lanes;
    } else {
      const auto places = counting_from(static_cast<int32>(*given) % length + number).lanes;
      return aie::select(places, aie::sub(places, length), aie::ge(places, length));
    }
  }
}

template <typename Places, typename Reduction, typename Result, typename Data, typename Place,
          typename Update>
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

  const bool has_lines = tile.param(kFlagBytes) != 0;
  const unsigned step = tile.param(kPlaceStep);
  const unsigned rows = tile.param(kRows + tile.is_last_step());
  const unsigned count = tile.param(kUpdates + tile.is_last_step());
  auto* const staged = reinterpret_cast<Total*>(stage.updates);
  for (unsigned row = 0; row < rows; ++row) {
    const int32 first = tile.origin(put_origin::kPlace) + row * tile.param(kRowPlaces);
    const Place* const given = tile.input<Place>(put_input::kPlaceList) + row * tile.param(kPlacePitch);
    const Update* const updates = tile.input<Update>(put_input::kUpdateList) + row * tile.param(kUpdatePitch);
    for (unsigned done = 0; done < count; done += kLanes) {
      // Those before the tile wrap around, and so are beyond it.
      const auto places = aie::sub(places_of<Places>(tile, given, done), first).template cast_to<uint32>();
      auto hits = aie::select(kNoLane, counting_from(0).lanes,
                              aie::lt(places, tile.param(kPlaces)) & first_lanes(count - done));
      int32 lane = aie::reduce_min(hits);
      if (lane == kNoLane) continue;
      aie::store_v(stage.places, places);
      if (!has_lines) store(staged, load(updates + done));
      for (; lane != kNoLane; lane = aie::reduce_min(hits)) {
        hits = aie::select(hits, kNoLane, aie::eq(hits, lane));
        const unsigned place = stage.places[lane];
        const unsigned update = done + lane;
        if (has_lines) {
          update_line<Reduction>(totals + place * step, flags[place], updates + update * step, step / kLanes,
                                 true);
        } else {
          update_value<Reduction>(
              totals, row * tile.param(kRowStep) + update * tile.param(kUpdateStep) + place * step,
              staged[lane]);
        }
      }
    }
  }
  if (!kReplaces && tile.is_last_step())
    convert_vectors(tile.output<Result>(), totals, tile.param(kValues) / kLanes);
}

}  // namespace detail

template <typename Places, typename Result, typename Data, typename Place, typename Update, typename In1,
          typename In2, typename Out>
OPLIB_INLINE void put_rows(In1& in1, In2& in2, Out& out, const uint32_t (&params)[kPutRowsParams]) {
  for_tile<put_origin::kEnd>(in1, in2, out, params, [](const detail::PutTile& tile) OPLIB_LAMBDA {
    detail::put_tile<Places, ScatterNone, Result, Data, Place, Update>(tile);
  });
}

/// With a Data of void, the result starts from zeros.
template <typename Reduction, typename Result, typename Data, typename Place, typename Update, typename In1,
          typename In2, typename Out>
OPLIB_INLINE void scatter(In1& in1, In2& in2, Out& out, const uint32_t (&params)[kScatterParams]) {
  for_tile<put_origin::kEnd>(in1, in2, out, params, [](const detail::PutTile& tile) OPLIB_LAMBDA {
    detail::put_tile<ListedPlaces, Reduction, Result, Data, Place, Update>(tile);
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
