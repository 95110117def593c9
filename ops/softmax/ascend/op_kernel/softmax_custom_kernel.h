// The Ascend C kernel of softmax:
//   t1 = exp_nonpositive(x - max(x, axes=[-1]))
//   y = t1 * reciprocal(sum(t1, axes=[-1]))
// Generated from spec.onnxtxt and scaffold/ascend/kernel.h.inja. Edit it as you like;
// `make generate OP=softmax` renders it again and keeps an edited file.
#pragma once
#include "kernel_operator.h"
#include "oplib_reductions.h"
#include "oplib_rows.h"
#include "softmax_custom_tiling.h"

namespace softmax_custom_op {

using namespace AscendC;

template <typename XType, typename YType>
__aicore__ inline void Run(GM_ADDR xGm, GM_ADDR yGm, const SoftmaxCustomTiling& tiling) {
  TPipe pipe;
  oplib::Input<XType> xIn(pipe, xGm, tiling.rows, tiling.strides[0], 2);
  oplib::Output<YType> yOut(pipe, yGm, tiling.rows, tiling.strides[1], 2);
  const auto tileLength = static_cast<int32_t>(tiling.rows.tileLength);
  TBuf<TPosition::VECCALC> floats[4];
  for (auto& buffer : floats) pipe.InitBuffer(buffer, tileLength * sizeof(float));
  const LocalTensor<float> xTile = floats[0].Get<float>();
  const LocalTensor<float> work = floats[1].Get<float>();
  const LocalTensor<float> t1 = floats[2].Get<float>();
  const LocalTensor<float> t2 = floats[3].Get<float>();
  const oplib::Reducer reducer(pipe, work);

  for (int64_t row = oplib::FirstRow(tiling.rows); row < oplib::EndRow(tiling.rows); ++row) {
    const oplib::TileWalk tiles = oplib::TilesOfRow(tiling.rows, row);
    float rowMax1 = -__builtin_inff();
    for (oplib::Tile tile = tiles.First(); tile.Exists(); tile = tiles.After(tile)) {
      xIn.CopyIn(tile);
      xIn.Widen(xTile, work, tile);
      Muls(t1, xTile, 1.0f, tile.Length());
      rowMax1 = reducer.Max(rowMax1, t1, tile.count);
    }
    const float scalar2 = rowMax1 * -1.0f;
    float rowSum3 = 0.0f;
    for (oplib::Tile tile = tiles.First(); tile.Exists(); tile = tiles.After(tile)) {
      if (!tiles.IsOneTile()) {
        xIn.CopyIn(tile);
        xIn.Widen(xTile, work, tile);
      }
      Adds(t1, xTile, scalar2, tile.Length());
      Exp(t1, t1, tile.Length());
      rowSum3 = reducer.Sum(rowSum3, t1, tile.count);
    }
    Duplicate(t1, 1.0f, oplib::kVectorLength);
    Duplicate(t2, rowSum3, oplib::kVectorLength);
    Div(t1, t1, t2, oplib::kVectorLength);
    const float scalar4 = t1.GetValue(0);
    for (oplib::Tile tile = tiles.First(); tile.Exists(); tile = tiles.After(tile)) {
      if (!tiles.IsOneTile()) {
        xIn.CopyIn(tile);
        xIn.Widen(xTile, work, tile);
      }
      Adds(t1, xTile, scalar2, tile.Length());
      Exp(t1, t1, tile.Length());
      Muls(t1, t1, scalar4, tile.Length());
      yOut.Narrow(t1, work, tile);
      yOut.CopyOut(tile);
    }
  }
}

}  // namespace softmax_custom_op
