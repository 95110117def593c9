// The Ascend C kernel of dynamic_quant:
//   t1 = max(squeeze(max(abs(x), axes=[-1]), axes=[-1]) / 127, 6.1035156e-05)
//   y = quantize(x / unsqueeze(t1, axes=[-1]), 0)
//   scale = t1
// Generated from spec.onnxtxt and scaffold/ascend/kernel.h.inja. Edit it as you like;
// `make generate OP=dynamic_quant` renders it again and keeps an edited file.
#pragma once
#include "dynamic_quant_custom_tiling.h"
#include "kernel_operator.h"
#include "oplib_row_values.h"
#include "oplib_rows.h"

namespace dynamic_quant_custom_op {

using namespace AscendC;

template <typename XType, typename YType, typename ScaleType>
__aicore__ inline void Run(
    GM_ADDR xGm,
    GM_ADDR yGm,
    GM_ADDR scaleGm,
    const DynamicQuantCustomTiling& tiling) {
  TPipe pipe;
  oplib::KeptInput<XType> xIn(pipe, xGm, tiling.rows, tiling.strides[0], 2);
  oplib::Output<YType> yOut(pipe, yGm, tiling.rows, tiling.strides[1], 2);
  oplib::Output<ScaleType> scaleOut(pipe, scaleGm, tiling.rows, tiling.strides[2], 2);
  const auto tileLength = static_cast<int32_t>(tiling.rows.tileLength);
  TBuf<TPosition::VECCALC> floats[3];
  for (auto& buffer : floats) pipe.InitBuffer(buffer, tileLength * sizeof(float));
  const LocalTensor<float> xTile = floats[0].Get<float>();
  const LocalTensor<float> work = floats[1].Get<float>();
  const LocalTensor<float> t1 = floats[2].Get<float>();
  TBuf<TPosition::VECCALC> masks;
  pipe.InitBuffer(masks, tileLength);
  const LocalTensor<uint8_t> bits = masks.Get<uint8_t>();
  const oplib::RowReducer reducer(pipe, work, 2);

  int32_t rows = 0;
  for (int64_t row = oplib::FirstRow(tiling.rows); row < oplib::EndRow(tiling.rows); row += rows) {
    rows = oplib::RowsAtOnce(tiling.rows, row);
    const oplib::TileWalk tiles = oplib::TilesOfRow(tiling.rows, row, rows);
    const LocalTensor<float> rowMax1 = reducer.Start(0, -__builtin_inff());
    for (oplib::Tile tile = tiles.First(); tile.Exists(); tile = tiles.After(tile)) {
      xIn.CopyIn(tile);
      xIn.Widen(xTile, work, tile);
      Abs(t1, xTile, tile.Length());
      reducer.Max(rowMax1, t1, tile);
    }
    const oplib::Tile starts = oplib::StartOfRow(tiling.rows, row, rows);
    Duplicate(t1, 127.0f, oplib::kVectorLength);
    Div(t1, rowMax1, t1, oplib::kVectorLength);
    Maxs(t1, t1, 6.1035156e-05f, oplib::kVectorLength);
    const LocalTensor<float> rowValue2 = reducer.Keep(1, t1);
    oplib::Spread(t1, rowValue2, work, starts);
    scaleOut.Narrow(t1, work, starts);
    scaleOut.CopyOut(starts);
    for (oplib::Tile tile = tiles.First(); tile.Exists(); tile = tiles.After(tile)) {
      xIn.CopyIn(tile);
      xIn.Widen(xTile, work, tile);
      oplib::Spread(t1, rowValue2, work, tile);
      Div(t1, xTile, t1, tile.Length());
      Cast(t1, t1, RoundMode::CAST_RINT, tile.Length());
      CompareScalar(bits, t1, -128.0f, CMPMODE::GT, tile.Length());
      Select(t1, bits, t1, -128.0f, SELMODE::VSEL_TENSOR_SCALAR_MODE, tile.Length());
      Mins(t1, t1, 127.0f, tile.Length());
      yOut.Narrow(t1, work, tile);
      yOut.CopyOut(tile);
    }
  }
}

}  // namespace dynamic_quant_custom_op
