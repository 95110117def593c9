// The shapes and the tiling of softmax. What does not fit throws std::invalid_argument.
// Generated from scaffold/ascend/plan.h.inja. Edit it as you like;
// `make generate OP=softmax` renders it again and keeps an edited file.
#pragma once
#include "../op_kernel/softmax_custom_tiling.h"
#include "oplib_rows_plan.h"
#include "softmax_custom_knobs.h"

namespace softmax_custom_op {

using namespace oplib;
using Tiling = SoftmaxCustomTiling;

inline Shapes OutputShapes(const Shapes& inputs) {
  Shapes outputs;
  outputs.push_back(inputs[0]);
  return outputs;
}

// `floatBytes` is the size of the signature's float type. design.md has the buffers behind the coefficient.
inline Plan<Tiling> MakePlan(const Shapes& inputs, int64_t floatBytes, int64_t cores, int64_t ubBytes) {
  ApplyKnobs(inputs, cores, ubBytes);
  const int64_t bufferCoefficient = 4 * floatBytes + 12;
  const Budget budget{cores, ubBytes, bufferCoefficient, 1056};
  Plan<Tiling> plan;
  const Shapes tensors{
      inputs[0],
      inputs[0],
  };
  const Shape space = SpaceOf(tensors);
  plan.blockDim = TileRows(space, tensors, {-1}, budget, 2, plan.tiling.rows, plan.tiling.strides);
  TakeSeveralRows(plan.tiling.rows);
  RequireWholeRows(inputs[0], space, {-1});
  return plan;
}

}  // namespace softmax_custom_op
