// The shapes and the tiling of swiglu. What does not fit throws std::invalid_argument.
// Generated from scaffold/ascend/plan.h.inja. Edit it as you like;
// `make generate OP=swiglu` renders it again and keeps an edited file.
#pragma once
#include "../op_kernel/swiglu_custom_tiling.h"
#include "oplib_rows_plan.h"
#include "swiglu_custom_knobs.h"

namespace swiglu_custom_op {

using namespace oplib;
using Tiling = SwigluCustomTiling;

inline Shapes OutputShapes(const Shapes& inputs) {
  Shapes outputs;
  outputs.push_back(Broadcast({EqualPart(inputs[0], -1, 0, 2).shape, EqualPart(inputs[0], -1, 1, 2).shape}));
  return outputs;
}

// `floatBytes` is the size of the signature's float type. design.md has the buffers behind the coefficient.
inline Plan<Tiling> MakePlan(const Shapes& inputs, int64_t floatBytes, int64_t cores, int64_t ubBytes) {
  ApplyKnobs(inputs, cores, ubBytes);
  const int64_t bufferCoefficient = 6 * floatBytes + 16;
  const Budget budget{cores, ubBytes, bufferCoefficient, 0};
  Plan<Tiling> plan;
  const Views tensors{
      EqualPart(inputs[0], -1, 0, 2),
      EqualPart(inputs[0], -1, 1, 2),
      Broadcast({EqualPart(inputs[0], -1, 0, 2).shape, EqualPart(inputs[0], -1, 1, 2).shape}),
  };
  SetOffsets(tensors, plan.tiling.offsets);
  plan.blockDim = TileElements(tensors, budget, plan.tiling.rows, plan.tiling.strides);
  return plan;
}

}  // namespace swiglu_custom_op
