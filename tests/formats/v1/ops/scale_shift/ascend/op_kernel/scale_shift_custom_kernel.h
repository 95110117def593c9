// The Ascend C kernel of scale_shift:
//   y = (x * w) + 0.5
// Generated from spec.onnxtxt and scaffold/ascend/kernel.h.inja. Edit it as you like;
// `make generate OP=scale_shift` renders it again and keeps an edited file.
#pragma once
#include "kernel_operator.h"
#include "oplib_rows.h"
#include "scale_shift_custom_tiling.h"

namespace scale_shift_custom_op {

using namespace AscendC;

template <typename XType, typename WType, typename YType>
__aicore__ inline void Run(GM_ADDR xGm, GM_ADDR wGm, GM_ADDR yGm, const ScaleShiftCustomTiling& tiling) {
  TPipe pipe;
  oplib::Input<XType> xIn(pipe, xGm, tiling.rows, tiling.strides[0], 2);
  oplib::Input<WType> wIn(pipe, wGm, tiling.rows, tiling.strides[1], 2);
  oplib::Output<YType> yOut(pipe, yGm, tiling.rows, tiling.strides[2], 2);
  const auto tileLength = static_cast<int32_t>(tiling.rows.tileLength);
  TBuf<TPosition::VECCALC> floats[4];
  for (auto& buffer : floats) pipe.InitBuffer(buffer, tileLength * sizeof(float));
  const LocalTensor<float> xTile = floats[0].Get<float>();
  const LocalTensor<float> wTile = floats[1].Get<float>();
  const LocalTensor<float> work = floats[2].Get<float>();
  const LocalTensor<float> t1 = floats[3].Get<float>();

  const oplib::TileWalk tiles = oplib::OwnTiles(tiling.rows);
  for (oplib::Tile tile = tiles.First(); tile.Exists(); tile = tiles.After(tile)) {
    xIn.CopyIn(tile);
    wIn.CopyIn(tile);
    xIn.Widen(xTile, work, tile);
    wIn.Widen(wTile, work, tile);
    Mul(t1, xTile, wTile, tile.Length());
    Adds(t1, t1, 0.5f, tile.Length());
    yOut.Narrow(t1, work, tile);
    yOut.CopyOut(tile);
  }
}

}  // namespace scale_shift_custom_op
