#pragma once
#include "oplib/lane_numbers.h"
#include "oplib/storage.h"
#include "oplib/tile.h"

// The kernel side of iota.py. The one origin is a tile's first number, and the one parameter how many it has.
namespace oplib {

inline constexpr unsigned kIotaParams = tile_params(1, 1);

template <typename Result, typename Operand, typename In1, typename In2, typename Out, typename Before,
          typename After>
OPLIB_INLINE void iota(In1& in1, In2& in2, Out& out, const uint32_t (&params)[kIotaParams], Before /*unused*/,
                       After after) {
  for_tile<1>(in1, in2, out, params, [&](const Tile<1>& tile) OPLIB_LAMBDA {
    for (unsigned done = 0; done < tile.param(0); done += kLanes)
      store(tile.output<Result>() + done, after(counting_from(tile.origin(0) + static_cast<int32>(done))));
  });
}

}  // namespace oplib
