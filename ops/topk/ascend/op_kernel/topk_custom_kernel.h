// The Ascend C kernel of topk:
//   t1 = top_k(x, axis=-1, k=5, key_bytes=4, largest=1)
//   values = take_along(x, t1, axis=-1)
//   indices = cast(t1, int64)
// Generated from spec.onnxtxt and scaffold/ascend/kernel.h.inja. Edit it as you like;
// `make generate OP=topk` renders it again and keeps an edited file.
#pragma once
#include "kernel_operator.h"
#include "oplib_sort.h"
#include "topk_custom_tiling.h"

namespace topk_custom_op {

using namespace AscendC;

template <typename XType, typename ValuesType, typename IndicesType>
__aicore__ inline void Run(GM_ADDR xGm, GM_ADDR valuesGm, GM_ADDR indicesGm, const TopkCustomTiling& tiling) {
  TPipe pipe;
  oplib::Input<XType> xIn(pipe, xGm, tiling.rows, tiling.strides[0], 2);
  oplib::Output<ValuesType> valuesOut(pipe, valuesGm, tiling.rows, tiling.strides[1], 2);
  oplib::Output<IndicesType> indicesOut(pipe, indicesGm, tiling.rows, tiling.strides[2], 2);
  const auto tileLength = static_cast<int32_t>(tiling.rows.tileLength);
  TBuf<TPosition::VECCALC> floats[2];
  for (auto& buffer : floats) pipe.InitBuffer(buffer, tileLength * sizeof(float));
  const LocalTensor<float> values = floats[0].Get<float>();
  const LocalTensor<float> work = floats[1].Get<float>();
  oplib::Ranking ranking(pipe, tileLength, static_cast<int32_t>(tiling.k));

  for (int64_t row = oplib::FirstRow(tiling.rows); row < oplib::EndRow(tiling.rows); ++row) {
    ranking.Clear();
    const oplib::TileWalk tiles = oplib::TilesOfRow(tiling.rows, row);
    for (oplib::Tile tile = tiles.First(); tile.Exists(); tile = tiles.After(tile)) {
      xIn.CopyIn(tile);
      xIn.Widen(values, work, tile);
      ranking.Add(values, 1.0f, tile);
    }
    ranking.Sort();
    const oplib::TileWalk best(tiling.rows, row, row + 1, 0, static_cast<int32_t>(tiling.k));
    for (oplib::Tile tile = best.First(); tile.Exists(); tile = best.After(tile)) {
      ranking.TakeValues(values, 1.0f, tile);
      valuesOut.Narrow(values, work, tile);
      valuesOut.CopyOut(tile);
      ranking.TakePlaces(values, tile);
      indicesOut.Narrow(values, work, tile);
      indicesOut.CopyOut(tile);
    }
  }
}

}  // namespace topk_custom_op
