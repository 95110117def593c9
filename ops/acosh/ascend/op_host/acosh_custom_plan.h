// The shapes and the tiling of acosh. What does not fit throws std::invalid_argument.
// Generated from scaffold/ascend/plan.h.inja. Edit it as you like;
// `make generate OP=acosh` renders it again and keeps an edited file.
#pragma once
#include "../op_kernel/acosh_custom_tiling.h"
#include "oplib_rows_plan.h"
#include "acosh_custom_knobs.h"

namespace acosh_custom_op {

using namespace oplib;
using Tiling = AcoshCustomTiling;

inline Shapes OutputShapes(const Shapes& inputs) {
  Shapes outputs;
  outputs.push_back(inputs[0]);
  return outputs;
}

// `floatBytes` is the size of the signature's float type. design.md has the buffers behind the coefficient.
inline Plan<Tiling> MakePlan(const Shapes& inputs, int64_t floatBytes, int64_t cores, int64_t ubBytes) {
  ApplyKnobs(inputs, cores, ubBytes);
  const int64_t bufferCoefficient = 4 * floatBytes + 25;
  const Budget budget{cores, ubBytes, bufferCoefficient, 0};
  Plan<Tiling> plan;
  const Shapes tensors{
      inputs[0],
      inputs[0],
  };
  plan.blockDim = TileElements(tensors, budget, plan.tiling.rows, plan.tiling.strides);
  return plan;
}

}  // namespace acosh_custom_op
