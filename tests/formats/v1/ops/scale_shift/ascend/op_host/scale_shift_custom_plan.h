// The shapes and the tiling of scale_shift. What does not fit throws std::invalid_argument.
// Generated from scaffold/ascend/plan.h.inja. Edit it as you like;
// `make generate OP=scale_shift` renders it again and keeps an edited file.
#pragma once
#include "../op_kernel/scale_shift_custom_tiling.h"
#include "oplib_rows_plan.h"

namespace scale_shift_custom_op {

using namespace oplib;
using Tiling = ScaleShiftCustomTiling;

inline Shapes OutputShapes(const Shapes& inputs) {
  Shapes outputs;
  outputs.push_back(Broadcast({inputs[0], inputs[1]}));
  return outputs;
}

// `floatBytes` is the size of the signature's float type. design.md has the buffers behind the coefficient.
inline Plan<Tiling> MakePlan(const Shapes& inputs, int64_t floatBytes, int64_t cores, int64_t ubBytes) {
  const int64_t bufferCoefficient = 6 * floatBytes + 16;
  const Budget budget{cores, ubBytes, bufferCoefficient, 0};
  Plan<Tiling> plan;
  const Shapes tensors{
      inputs[0],
      inputs[1],
      Broadcast({inputs[0], inputs[1]}),
  };
  plan.blockDim = TileElements(tensors, budget, plan.tiling.rows, plan.tiling.strides);
  return plan;
}

}  // namespace scale_shift_custom_op
