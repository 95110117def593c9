#pragma once
#include "oplib/storage.h"
#include "oplib/tile.h"

// The kernel side of take.py. The one origin is the first index of the data that a step brings. A negative
// index counts from the end, and one out of range gives zero.
namespace oplib {

/// Where Tile::param has what. Steps count elements.
namespace take_param {
enum : unsigned {
  kRows,
  kColumns,
  kAxisLength,
  kPieceLength,
  /// Whether a whole row has one index, and is aligned vectors on both sides.
  kCopiesLines,
  kOutputBytes,
  kDataRowStep,
  kDataIndexStep,
  kDataColumnStep,
  kIndexRowStep,
  kIndexColumnStep,
  kOutputRowStep,
  kOutputColumnStep,
  kEnd
};
}  // namespace take_param

inline constexpr unsigned kTakeParams = tile_params(1, take_param::kEnd);
inline constexpr unsigned kTakeAlongParams = kTakeParams;
inline constexpr unsigned kTakeBatchedParams = kTakeParams;

template <typename Result, typename Data, typename Index, typename In1, typename In2, typename Out>
OPLIB_INLINE void take(In1& in1, In2& in2, Out& out, const uint32_t (&params)[kTakeParams]) {
  using namespace take_param;
  static_assert(std::is_same_v<Result, Data>);
  for_tile<1>(in1, in2, out, params, [](const Tile<1>& tile) OPLIB_LAMBDA {
    constexpr unsigned kRegisterBytes = 64;
    for (unsigned done = 0; tile.is_first_step() && done < tile.param(kOutputBytes); done += kRegisterBytes)
      aie::store_v(tile.output<int8>() + done, aie::zeros<int8, kRegisterBytes>());

    const auto axis_length = static_cast<int32>(tile.param(kAxisLength));
    const int32 first = tile.origin(0);
    const unsigned length = tile.param(kPieceLength);
    const unsigned columns = tile.param(kColumns);
    // Where the index is in this step's piece; `length` or more if it is not.
    const auto place_of = [&](Index index) OPLIB_LAMBDA {
      if constexpr (sizeof(Index) > sizeof(int32)) {
        if (index != static_cast<int32>(index)) return length;
      }
      return static_cast<unsigned>(static_cast<int32>(index) + (index < 0 ? axis_length : 0) - first);
    };

    for (unsigned row = 0; row < tile.param(kRows); ++row) {
      const Data* data = tile.input<Data>(0) + row * tile.param(kDataRowStep);
      const Index* indices = tile.input<Index>(1) + row * tile.param(kIndexRowStep);
      Data* result = tile.output<Data>() + row * tile.param(kOutputRowStep);
      if (tile.param(kCopiesLines) != 0) {
        const unsigned place = place_of(*indices);
        if (place >= length) continue;
        const Data* const line = data + place * tile.param(kDataIndexStep);
        pipelined_repeating((columns + kLanes - 1) / kLanes, [&](unsigned vector) OPLIB_LAMBDA {
          store(result + vector * kLanes, load(line + vector * kLanes));
        });
        continue;
      }
      for (unsigned column = 0; column < columns; ++column) {
        const unsigned place = place_of(indices[column * tile.param(kIndexColumnStep)]);
        if (place >= length) continue;
        result[column * tile.param(kOutputColumnStep)] =
            data[place * tile.param(kDataIndexStep) + column * tile.param(kDataColumnStep)];
      }
    }
  });
}

template <typename... Types, typename In1, typename In2, typename Out>
OPLIB_INLINE void take_along(In1& in1, In2& in2, Out& out, const uint32_t (&params)[kTakeAlongParams]) {
  take<Types...>(in1, in2, out, params);
}

template <typename... Types, typename In1, typename In2, typename Out>
OPLIB_INLINE void take_batched(In1& in1, In2& in2, Out& out, const uint32_t (&params)[kTakeBatchedParams]) {
  take<Types...>(in1, in2, out, params);
}

}  // namespace oplib
