// The Ascend C kernel of rope:
//   t1 = unsqueeze(sin, axes=[-3])
//   t2 = unsqueeze(cos, axes=[-3])
//   t3 = split_part(x, axis=-1, count=2, index=0)
//   t4 = split_part(x, axis=-1, count=2, index=1)
//   y = concat((t2 * t3) - (t1 * t4), (t1 * t3) + (t2 * t4), axis=-1)
// Generated from spec.onnxtxt and scaffold/ascend/kernel.h.inja. Edit it as you like;
// `make generate OP=rope` renders it again and keeps an edited file.
#pragma once
#include "kernel_operator.h"
#include "oplib_rows.h"
#include "rope_custom_tiling.h"

namespace rope_custom_op {

using namespace AscendC;

template <typename XType, typename CosType, typename SinType, typename YType>
__aicore__ inline void Run(
    GM_ADDR xGm,
    GM_ADDR cosGm,
    GM_ADDR sinGm,
    GM_ADDR yGm,
    const RopeCustomTiling& tiling) {
  TPipe pipe;
  oplib::KeptInput<CosType> cosIn(pipe, cosGm, tiling.rows, tiling.strides[0], 2);
  oplib::KeptInput<XType> xIn(pipe, xGm, tiling.rows, tiling.strides[1], 2, tiling.offsets[1]);
  oplib::KeptInput<SinType> sinIn(pipe, sinGm, tiling.rows, tiling.strides[2], 2);
  oplib::KeptInput<XType> xView2In(pipe, xGm, tiling.rows, tiling.strides[3], 2, tiling.offsets[3]);
  oplib::Output<YType> yOut(pipe, yGm, tiling.rows, tiling.strides[4], 2, tiling.offsets[4]);
  oplib::Output<YType> yView2Out(pipe, yGm, tiling.rows, tiling.strides[5], 2, tiling.offsets[5]);
  const auto tileLength = static_cast<int32_t>(tiling.rows.tileLength);
  TBuf<TPosition::VECCALC> floats[7];
  for (auto& buffer : floats) pipe.InitBuffer(buffer, tileLength * sizeof(float));
  const LocalTensor<float> cosTile = floats[0].Get<float>();
  const LocalTensor<float> xTile = floats[1].Get<float>();
  const LocalTensor<float> sinTile = floats[2].Get<float>();
  const LocalTensor<float> xView2Tile = floats[3].Get<float>();
  const LocalTensor<float> work = floats[4].Get<float>();
  const LocalTensor<float> t1 = floats[5].Get<float>();
  const LocalTensor<float> t2 = floats[6].Get<float>();

  const oplib::TileWalk tiles = oplib::OwnTiles(tiling.rows);
  for (oplib::Tile tile = tiles.First(); tile.Exists(); tile = tiles.After(tile)) {
    cosIn.CopyIn(tile);
    xIn.CopyIn(tile);
    sinIn.CopyIn(tile);
    xView2In.CopyIn(tile);
    cosIn.Widen(cosTile, work, tile);
    xIn.Widen(xTile, work, tile);
    sinIn.Widen(sinTile, work, tile);
    xView2In.Widen(xView2Tile, work, tile);
    Mul(t1, cosTile, xTile, tile.Length());
    Mul(t2, sinTile, xView2Tile, tile.Length());
    Sub(t1, t1, t2, tile.Length());
    yOut.Narrow(t1, work, tile);
    yOut.CopyOut(tile);
    Mul(t1, sinTile, xTile, tile.Length());
    Mul(t2, cosTile, xView2Tile, tile.Length());
    Add(t1, t1, t2, tile.Length());
    yView2Out.Narrow(t1, work, tile);
    yView2Out.CopyOut(tile);
  }
}

}  // namespace rope_custom_op
