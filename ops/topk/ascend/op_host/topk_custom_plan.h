// The shapes and the tiling of topk. What does not fit throws std::invalid_argument.
// Generated from scaffold/ascend/plan.h.inja. Edit it as you like;
// `make generate OP=topk` renders it again and keeps an edited file.
#pragma once
#include "../op_kernel/topk_custom_tiling.h"
#include "oplib_rows_plan.h"
#include "topk_custom_knobs.h"

namespace topk_custom_op {

using namespace oplib;
using Tiling = TopkCustomTiling;

// A caller in PyTorch chooses these. CANN's operator has the spec's values.
struct Attributes {
  int64_t k = 5;
};

inline Shapes OutputShapes(const Shapes& inputs, [[maybe_unused]] const Attributes& attributes = {}) {
  Shapes outputs;
  outputs.push_back(WithExtent(inputs[0], -1, attributes.k));
  outputs.push_back(WithExtent(inputs[0], -1, attributes.k));
  return outputs;
}

// `floatBytes` is the size of the signature's float type. design.md has the buffers behind the coefficient.
inline Plan<Tiling> MakePlan(const Shapes& inputs, int64_t floatBytes, int64_t cores, int64_t ubBytes,
                             const Attributes& attributes = {}) {
  ApplyKnobs(inputs, cores, ubBytes);
  const int64_t bufferCoefficient = 4 * floatBytes + 48;
  const Budget budget{cores, ubBytes, bufferCoefficient, 0};
  Plan<Tiling> plan;
  const Shapes tensors{
      inputs[0],
      WithExtent(inputs[0], -1, attributes.k),
      WithExtent(inputs[0], -1, attributes.k),
  };
  const Shape space = inputs[0];
  Require(space[Place(space, -1)] >= attributes.k, Text(space) + " has fewer than k values");
  plan.blockDim = TileRows(space, tensors, {-1}, budget, 2, plan.tiling.rows, plan.tiling.strides);
  RequireCountable(plan.tiling.rows);
  RequireRoomToSort(plan.tiling.rows, attributes.k);
  plan.tiling.k = attributes.k;
  return plan;
}

}  // namespace topk_custom_op
