// The Ascend C kernel of gelu:
//   y = gelu(x)
// Generated from spec.onnxtxt and scaffold/ascend/kernel.h.inja. Edit it as you like;
// `make generate OP=gelu` renders it again and keeps an edited file.
#pragma once
#include "gelu_custom_tiling.h"
#include "kernel_operator.h"
#include "oplib_rows.h"

namespace gelu_custom_op {

using namespace AscendC;

template <typename XType, typename YType>
__aicore__ inline void Run(GM_ADDR xGm, GM_ADDR yGm, const GeluCustomTiling& tiling) {
  TPipe pipe;
  oplib::KeptInput<XType> xIn(pipe, xGm, tiling.rows, tiling.strides[0], 2);
  oplib::Output<YType> yOut(pipe, yGm, tiling.rows, tiling.strides[1], 2);
  const auto tileLength = static_cast<int32_t>(tiling.rows.tileLength);
  TBuf<TPosition::VECCALC> floats[5];
  for (auto& buffer : floats) pipe.InitBuffer(buffer, tileLength * sizeof(float));
  const LocalTensor<float> xTile = floats[0].Get<float>();
  const LocalTensor<float> work = floats[1].Get<float>();
  const LocalTensor<float> t1 = floats[2].Get<float>();
  const LocalTensor<float> t2 = floats[3].Get<float>();
  const LocalTensor<float> t3 = floats[4].Get<float>();
  TBuf<TPosition::VECCALC> masks;
  pipe.InitBuffer(masks, tileLength);
  const LocalTensor<uint8_t> bits = masks.Get<uint8_t>();

  const oplib::TileWalk tiles = oplib::OwnTiles(tiling.rows);
  for (oplib::Tile tile = tiles.First(); tile.Exists(); tile = tiles.After(tile)) {
    xIn.CopyIn(tile);
    xIn.Widen(xTile, work, tile);
    Abs(t1, xTile, tile.Length());
    Muls(t1, t1, 0.35355338f, tile.Length());
    Adds(t1, t1, 1.0f, tile.Length());
    Duplicate(t2, 1.0f, tile.Length());
    Div(t1, t2, t1, tile.Length());
    Muls(t2, t1, 0.069962576f, tile.Length());
    Adds(t2, t2, -0.5130841f, tile.Length());
    Mul(t2, t1, t2, tile.Length());
    Adds(t2, t2, 1.3884816f, tile.Length());
    Mul(t2, t1, t2, tile.Length());
    Adds(t2, t2, -1.6836163f, tile.Length());
    Mul(t2, t1, t2, tile.Length());
    Adds(t2, t2, 0.7854283f, tile.Length());
    Mul(t2, t1, t2, tile.Length());
    Adds(t2, t2, -0.20813988f, tile.Length());
    Mul(t2, t1, t2, tile.Length());
    Adds(t2, t2, 0.4322958f, tile.Length());
    Mul(t2, t1, t2, tile.Length());
    Adds(t2, t2, 0.9939164f, tile.Length());
    Mul(t2, t1, t2, tile.Length());
    Adds(t2, t2, -1.9583918f, tile.Length());
    Mul(t3, xTile, xTile, tile.Length());
    Muls(t3, t3, -0.5f, tile.Length());
    Add(t2, t2, t3, tile.Length());
    Exp(t2, t2, tile.Length());
    Mul(t1, t1, t2, tile.Length());
    Muls(t2, t1, -1.0f, tile.Length());
    Adds(t2, t2, 1.0f, tile.Length());
    CompareScalar(bits, xTile, 0.0f, CMPMODE::LT, tile.Length());
    Select(t1, bits, t1, t2, SELMODE::VSEL_TENSOR_TENSOR_MODE, tile.Length());
    Mul(t1, xTile, t1, tile.Length());
    yOut.Narrow(t1, work, tile);
    yOut.CopyOut(tile);
  }
}

}  // namespace gelu_custom_op
