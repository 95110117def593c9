// The Ascend C kernel of acosh:
//   y = acosh(x)
// Generated from spec.onnxtxt and scaffold/ascend/kernel.h.inja. Edit it as you like;
// `make generate OP=acosh` renders it again and keeps an edited file.
#pragma once
#include "acosh_custom_tiling.h"
#include "kernel_operator.h"
#include "oplib_rows.h"

namespace acosh_custom_op {

using namespace AscendC;

template <typename XType, typename YType>
__aicore__ inline void Run(GM_ADDR xGm, GM_ADDR yGm, const AcoshCustomTiling& tiling) {
  TPipe pipe;
  oplib::KeptInput<XType> xIn(pipe, xGm, tiling.rows, tiling.strides[0], 2);
  oplib::Output<YType> yOut(pipe, yGm, tiling.rows, tiling.strides[1], 2);
  const auto tileLength = static_cast<int32_t>(tiling.rows.tileLength);
  TBuf<TPosition::VECCALC> floats[6];
  for (auto& buffer : floats) pipe.InitBuffer(buffer, tileLength * sizeof(float));
  const LocalTensor<float> xTile = floats[0].Get<float>();
  const LocalTensor<float> work = floats[1].Get<float>();
  const LocalTensor<float> t1 = floats[2].Get<float>();
  const LocalTensor<float> t2 = floats[3].Get<float>();
  const LocalTensor<float> t3 = floats[4].Get<float>();
  const LocalTensor<float> t4 = floats[5].Get<float>();
  TBuf<TPosition::VECCALC> masks;
  pipe.InitBuffer(masks, tileLength);
  const LocalTensor<uint8_t> bits = masks.Get<uint8_t>();

  const oplib::TileWalk tiles = oplib::OwnTiles(tiling.rows);
  for (oplib::Tile tile = tiles.First(); tile.Exists(); tile = tiles.After(tile)) {
    xIn.CopyIn(tile);
    xIn.Widen(xTile, work, tile);
    Adds(t1, xTile, -1.0f, tile.Length());
    Sqrt(t2, t1, tile.Length());
    Adds(t3, xTile, 1.0f, tile.Length());
    Sqrt(t3, t3, tile.Length());
    Mul(t2, t2, t3, tile.Length());
    Add(t1, t1, t2, tile.Length());
    Adds(t2, t1, 1.0f, tile.Length());
    Ln(t3, t2, tile.Length());
    Adds(t4, t2, -1.0f, tile.Length());
    Div(t4, t1, t4, tile.Length());
    Mul(t4, t3, t4, tile.Length());
    CompareScalar(bits, t1, 1.0f, CMPMODE::LT, tile.Length());
    Select(t3, bits, t4, t3, SELMODE::VSEL_TENSOR_TENSOR_MODE, tile.Length());
    CompareScalar(bits, t2, 1.0f, CMPMODE::EQ, tile.Length());
    Select(t1, bits, t1, t3, SELMODE::VSEL_TENSOR_TENSOR_MODE, tile.Length());
    Ln(t2, xTile, tile.Length());
    Adds(t2, t2, 0.6931472f, tile.Length());
    CompareScalar(bits, xTile, 8192.0f, CMPMODE::LT, tile.Length());
    Select(t1, bits, t1, t2, SELMODE::VSEL_TENSOR_TENSOR_MODE, tile.Length());
    yOut.Narrow(t1, work, tile);
    yOut.CopyOut(tile);
  }
}

}  // namespace acosh_custom_op
