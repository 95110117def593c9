// The Ascend C kernel of average_pool:
//   y = average_pool(x, kernel=[3, 3], pads=[1, 1, 1, 1], strides=[2, 2])
// Generated from spec.onnxtxt and scaffold/ascend/kernel.h.inja. Edit it as you like;
// `make generate OP=average_pool` renders it again and keeps an edited file.
#pragma once
#include "average_pool_custom_tiling.h"
#include "kernel_operator.h"
#include "oplib_pool.h"

namespace average_pool_custom_op {

using namespace AscendC;

template <typename XType, typename YType>
__aicore__ inline void Run(GM_ADDR xGm, GM_ADDR yGm, const AveragePoolCustomTiling& tiling) {
  TPipe pipe;
  oplib::Pool<XType, YType, oplib::Fold::Sum> pool(pipe, xGm, yGm, tiling.pool);
  const auto tileLength = static_cast<int32_t>(tiling.pool.tileLength);
  TBuf<TPosition::VECCALC> floats[3];
  for (auto& buffer : floats) pipe.InitBuffer(buffer, tileLength * sizeof(float));
  const LocalTensor<float> values = floats[0].Get<float>();
  const LocalTensor<float> folded = floats[1].Get<float>();
  const LocalTensor<float> work = floats[2].Get<float>();

  for (int64_t tile = pool.FirstTile(); tile < pool.EndTile(); ++tile) {
    pool.Start(tile, folded);
    for (int64_t line = 0; line < pool.Lines(); ++line) {
      const int32_t loaded = pool.Load(line, values, work);
      if (loaded == 0) continue;
      pool.Add(values, folded);
    }
    pool.DivideByCounts(folded, values);
    pool.Store(folded, work);
  }
}

}  // namespace average_pool_custom_op
