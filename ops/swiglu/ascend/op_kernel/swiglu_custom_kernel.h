// The Ascend C kernel of swiglu:
//   t1 = split_part(x, axis=-1, count=2, index=0)
//   y = (t1 * sigmoid(t1)) * split_part(x, axis=-1, count=2, index=1)
// Generated from spec.onnxtxt and scaffold/ascend/kernel.h.inja. Edit it as you like;
// `make generate OP=swiglu` renders it again and keeps an edited file.
#pragma once
#include "kernel_operator.h"
#include "oplib_rows.h"
#include "swiglu_custom_tiling.h"

namespace swiglu_custom_op {

using namespace AscendC;

template <typename XType, typename YType>
__aicore__ inline void Run(GM_ADDR xGm, GM_ADDR yGm, const SwigluCustomTiling& tiling) {
  TPipe pipe;
  oplib::KeptInput<XType> xIn(pipe, xGm, tiling.rows, tiling.strides[0], 2, tiling.offsets[0]);
  oplib::KeptInput<XType> xView2In(pipe, xGm, tiling.rows, tiling.strides[1], 2, tiling.offsets[1]);
  oplib::Output<YType> yOut(pipe, yGm, tiling.rows, tiling.strides[2], 2);
  const auto tileLength = static_cast<int32_t>(tiling.rows.tileLength);
  TBuf<TPosition::VECCALC> floats[4];
  for (auto& buffer : floats) pipe.InitBuffer(buffer, tileLength * sizeof(float));
  const LocalTensor<float> xTile = floats[0].Get<float>();
  const LocalTensor<float> xView2Tile = floats[1].Get<float>();
  const LocalTensor<float> work = floats[2].Get<float>();
  const LocalTensor<float> t1 = floats[3].Get<float>();

  const oplib::TileWalk tiles = oplib::OwnTiles(tiling.rows);
  for (oplib::Tile tile = tiles.First(); tile.Exists(); tile = tiles.After(tile)) {
    xIn.CopyIn(tile);
    xView2In.CopyIn(tile);
    xIn.Widen(xTile, work, tile);
    xView2In.Widen(xView2Tile, work, tile);
    Sigmoid(t1, xTile, work.ReinterpretCast<uint8_t>(), tile.Length());
    Mul(t1, xTile, t1, tile.Length());
    Mul(t1, t1, xView2Tile, tile.Length());
    yOut.Narrow(t1, work, tile);
    yOut.CopyOut(tile);
  }
}

}  // namespace swiglu_custom_op
