// The shapes and the tiling of dynamic_quant. What does not fit throws std::invalid_argument.
// Generated from scaffold/ascend/plan.h.inja. Edit it as you like;
// `make generate OP=dynamic_quant` renders it again and keeps an edited file.
#pragma once
#include "../op_kernel/dynamic_quant_custom_tiling.h"
#include "oplib_rows_plan.h"
#include "dynamic_quant_custom_knobs.h"

namespace dynamic_quant_custom_op {

using namespace oplib;
using Tiling = DynamicQuantCustomTiling;

inline Shapes OutputShapes(const Shapes& inputs) {
  Shapes outputs;
  outputs.push_back(inputs[0]);
  outputs.push_back(Squeezed(Reduced(inputs[0], {-1}), {-1}));
  return outputs;
}

// `floatBytes` is the size of the signature's float type. design.md has the buffers behind the coefficient.
inline Plan<Tiling> MakePlan(const Shapes& inputs, int64_t floatBytes, int64_t cores, int64_t ubBytes) {
  ApplyKnobs(inputs, cores, ubBytes);
  const int64_t bufferCoefficient = 4 * floatBytes + 15;
  const Budget budget{cores, ubBytes, bufferCoefficient, 800};
  Plan<Tiling> plan;
  const Shapes tensors{
      inputs[0],
      inputs[0],
      Reduced(inputs[0], {-1}),
  };
  RequireAllOrNoneEmpty(tensors, 1);
  const Shape space = SpaceOf(tensors);
  plan.blockDim = TileRows(space, tensors, {-1}, budget, 1, plan.tiling.rows, plan.tiling.strides);
  TakeSeveralRows(plan.tiling.rows);
  RequireWholeRows(inputs[0], space, {-1});
  return plan;
}

}  // namespace dynamic_quant_custom_op
