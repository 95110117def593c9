#pragma once
#include "oplib/cast.h"
#include "oplib/tile.h"

// The kernel side of flat_index.py. The workspace has a tile's results as int32.
namespace oplib {

namespace flat_index_param {
inline constexpr unsigned kMostAxes = 8;
enum : unsigned { kTuples, kAxes, kOutOfRange, kExtents, kEnd = kExtents + kMostAxes };
}  // namespace flat_index_param

inline constexpr unsigned kFlatIndexParams = tile_params(0, flat_index_param::kEnd);

template <typename Result, typename Index, typename Indexed, typename In1, typename In2, typename Out>
OPLIB_INLINE void flat_index(In1& in1, In2& in2, Out& out, const uint32_t (&params)[kFlatIndexParams]) {
  using namespace flat_index_param;
  for_tile<0>(in1, in2, out, params, [](const Tile<0>& tile) OPLIB_LAMBDA {
    const Index* index = tile.input<Index>(0);
    int32* const flat = tile.workspace<int32>();
    for (unsigned tuple = 0; tuple < tile.param(kTuples); ++tuple) {
      uint32 sum = 0;
      bool is_in_range = true;
      for (unsigned axis = 0; axis < tile.param(kAxes); ++axis) {
        const uint32 extent = tile.param(kExtents + axis);
        const Index given = *index++;
        const uint32 place = static_cast<uint32>(given) + (given < 0 ? extent : 0);
        is_in_range &= given == static_cast<int32>(given) && place < extent;
        sum = sum * extent + place;
      }
      flat[tuple] = static_cast<int32>(is_in_range ? sum : tile.param(kOutOfRange));
    }
    pipelined_repeating((tile.param(kTuples) + kLanes - 1) / kLanes, [&](unsigned vector) OPLIB_LAMBDA {
      store(tile.output<Result>() + vector * kLanes, oplib::cast<Result>(load(flat + vector * kLanes)));
    });
  });
}

}  // namespace oplib
