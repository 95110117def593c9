// The Ascend C kernel of softmax:
//   t1 = exp_nonpositive(x - max(x, axes=[-1]))
//   y = t1 * reciprocal(sum(t1, axes=[-1]))
// Generated from spec.onnxtxt and scaffold/ascend/kernel.h.inja. Edit it as you like;
// `make generate OP=softmax` renders it again and keeps an edited file.
#pragma once
#include "kernel_operator.h"
#include "oplib_row_values.h"
#include "oplib_rows.h"
#include "softmax_custom_tiling.h"

namespace softmax_custom_op {

using namespace AscendC;

template <typename XType, typename YType>
__aicore__ inline void Run(GM_ADDR xGm, GM_ADDR yGm, const SoftmaxCustomTiling& tiling) {
  TPipe pipe;
  oplib::KeptInput<XType> xIn(pipe, xGm, tiling.rows, tiling.strides[0], 2);
  oplib::Output<YType> yOut(pipe, yGm, tiling.rows, tiling.strides[1], 2);
  const auto tileLength = static_cast<int32_t>(tiling.rows.tileLength);
  TBuf<TPosition::VECCALC> floats[3];
  for (auto& buffer : floats) pipe.InitBuffer(buffer, tileLength * sizeof(float));
  const LocalTensor<float> xTile = floats[0].Get<float>();
  const LocalTensor<float> work = floats[1].Get<float>();
  const LocalTensor<float> t1 = floats[2].Get<float>();
  const oplib::RowReducer reducer(pipe, work, 3);

  int32_t rows = 0;
  for (int64_t row = oplib::FirstRow(tiling.rows); row < oplib::EndRow(tiling.rows); row += rows) {
    rows = oplib::RowsAtOnce(tiling.rows, row);
    const oplib::TileWalk tiles = oplib::TilesOfRow(tiling.rows, row, rows);
    const LocalTensor<float> rowMax1 = reducer.Start(0, -__builtin_inff());
    for (oplib::Tile tile = tiles.First(); tile.Exists(); tile = tiles.After(tile)) {
      xIn.CopyIn(tile);
      xIn.Widen(xTile, work, tile);
      Muls(t1, xTile, 1.0f, tile.Length());
      reducer.Max(rowMax1, t1, tile);
    }
    const LocalTensor<float> rowSum2 = reducer.Start(1, 0.0f);
    for (oplib::Tile tile = tiles.First(); tile.Exists(); tile = tiles.After(tile)) {
      xIn.CopyIn(tile);
      xIn.Widen(xTile, work, tile);
      oplib::ByRow<oplib::RowStep::Sub>(t1, xTile, rowMax1, work, tile);
      Exp(t1, t1, tile.Length());
      reducer.Sum(rowSum2, t1, tile);
    }
    Duplicate(t1, 1.0f, oplib::kVectorLength);
    Div(t1, t1, rowSum2, oplib::kVectorLength);
    const LocalTensor<float> rowValue3 = reducer.Keep(2, t1);
    for (oplib::Tile tile = tiles.First(); tile.Exists(); tile = tiles.After(tile)) {
      xIn.CopyIn(tile);
      xIn.Widen(xTile, work, tile);
      oplib::ByRow<oplib::RowStep::Sub>(t1, xTile, rowMax1, work, tile);
      Exp(t1, t1, tile.Length());
      oplib::ByRow<oplib::RowStep::Mul>(t1, t1, rowValue3, work, tile);
      yOut.Narrow(t1, work, tile);
      yOut.CopyOut(tile);
    }
  }
}

}  // namespace softmax_custom_op
