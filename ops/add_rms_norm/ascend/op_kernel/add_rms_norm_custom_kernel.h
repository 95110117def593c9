// The Ascend C kernel of add_rms_norm:
//   t1 = x + residual
//   t2 = t1 * t1
//   t3 = reciprocal(sqrt((sum(t2, axes=[-1]) / count(t2, axes=[-1])) + 1e-05))
//   y = (t1 * t3) * scale
//   sum = t1
// Generated from spec.onnxtxt and scaffold/ascend/kernel.h.inja. Edit it as you like;
// `make generate OP=add_rms_norm` renders it again and keeps an edited file.
#pragma once
#include "add_rms_norm_custom_tiling.h"
#include "kernel_operator.h"
#include "oplib_bits.h"
#include "oplib_row_values.h"
#include "oplib_rows.h"

namespace add_rms_norm_custom_op {

using namespace AscendC;

template <typename XType, typename ResidualType, typename ScaleType, typename YType, typename SumType>
__aicore__ inline void Run(
    GM_ADDR xGm,
    GM_ADDR residualGm,
    GM_ADDR scaleGm,
    GM_ADDR yGm,
    GM_ADDR sumGm,
    const AddRmsNormCustomTiling& tiling) {
  TPipe pipe;
  const float eps = oplib::FloatOfBits(tiling.eps);
  oplib::KeptInput<XType> xIn(pipe, xGm, tiling.rows, tiling.strides[0], 2);
  oplib::KeptInput<ResidualType> residualIn(pipe, residualGm, tiling.rows, tiling.strides[1], 2);
  oplib::KeptInput<ScaleType> scaleIn(pipe, scaleGm, tiling.rows, tiling.strides[2], 2);
  oplib::Output<YType> yOut(pipe, yGm, tiling.rows, tiling.strides[3], 2);
  oplib::Output<SumType> sumOut(pipe, sumGm, tiling.rows, tiling.strides[4], 2);
  const auto tileLength = static_cast<int32_t>(tiling.rows.tileLength);
  TBuf<TPosition::VECCALC> floats[6];
  for (auto& buffer : floats) pipe.InitBuffer(buffer, tileLength * sizeof(float));
  const LocalTensor<float> xTile = floats[0].Get<float>();
  const LocalTensor<float> residualTile = floats[1].Get<float>();
  const LocalTensor<float> scaleTile = floats[2].Get<float>();
  const LocalTensor<float> work = floats[3].Get<float>();
  const LocalTensor<float> t1 = floats[4].Get<float>();
  const LocalTensor<float> t2 = floats[5].Get<float>();
  const oplib::RowReducer reducer(pipe, work, 2);

  const auto rowLength = static_cast<float>(tiling.rows.segments * tiling.rows.columns);
  int32_t rows = 0;
  for (int64_t row = oplib::FirstRow(tiling.rows); row < oplib::EndRow(tiling.rows); row += rows) {
    rows = oplib::RowsAtOnce(tiling.rows, row);
    const oplib::TileWalk tiles = oplib::TilesOfRow(tiling.rows, row, rows);
    const LocalTensor<float> rowSum1 = reducer.Start(0, 0.0f);
    for (oplib::Tile tile = tiles.First(); tile.Exists(); tile = tiles.After(tile)) {
      xIn.CopyIn(tile);
      residualIn.CopyIn(tile);
      xIn.Widen(xTile, work, tile);
      residualIn.Widen(residualTile, work, tile);
      Add(t1, xTile, residualTile, tile.Length());
      Mul(t1, t1, t1, tile.Length());
      reducer.Sum(rowSum1, t1, tile);
    }
    Duplicate(t1, rowLength, oplib::kVectorLength);
    Div(t1, rowSum1, t1, oplib::kVectorLength);
    Adds(t1, t1, eps, oplib::kVectorLength);
    Sqrt(t1, t1, oplib::kVectorLength);
    Duplicate(t2, 1.0f, oplib::kVectorLength);
    Div(t1, t2, t1, oplib::kVectorLength);
    const LocalTensor<float> rowValue2 = reducer.Keep(1, t1);
    for (oplib::Tile tile = tiles.First(); tile.Exists(); tile = tiles.After(tile)) {
      xIn.CopyIn(tile);
      residualIn.CopyIn(tile);
      scaleIn.CopyIn(tile);
      xIn.Widen(xTile, work, tile);
      residualIn.Widen(residualTile, work, tile);
      scaleIn.Widen(scaleTile, work, tile);
      Add(t1, xTile, residualTile, tile.Length());
      oplib::ByRow<oplib::RowStep::Mul>(t1, t1, rowValue2, work, tile);
      Mul(t1, t1, scaleTile, tile.Length());
      yOut.Narrow(t1, work, tile);
      yOut.CopyOut(tile);
      Add(t1, xTile, residualTile, tile.Length());
      sumOut.Narrow(t1, work, tile);
      sumOut.CopyOut(tile);
    }
  }
}

}  // namespace add_rms_norm_custom_op
