// The shapes and the tiling of average_pool. What does not fit throws std::invalid_argument.
// Generated from scaffold/ascend/plan.h.inja. Edit it as you like;
// `make generate OP=average_pool` renders it again and keeps an edited file.
#pragma once
#include "../op_kernel/average_pool_custom_tiling.h"
#include "oplib_pool_plan.h"
#include "average_pool_custom_knobs.h"

namespace average_pool_custom_op {

using namespace oplib;
using Tiling = AveragePoolCustomTiling;

inline Window PoolWindow() {
  Window window;
  window.kernel = {3, 3};
  window.strides = {2, 2};
  window.dilations = {1, 1};
  window.pads = {1, 1, 1, 1};
  return window;
}

inline Shapes OutputShapes(const Shapes& inputs) {
  Shapes outputs;
  outputs.push_back(Pooled(inputs[0], PoolWindow()));
  return outputs;
}

// `floatBytes` is the size of the signature's float type. design.md has the buffers behind the coefficient.
inline Plan<Tiling> MakePlan(const Shapes& inputs, int64_t floatBytes, int64_t cores, int64_t ubBytes) {
  ApplyKnobs(inputs, cores, ubBytes);
  const int64_t bufferCoefficient = 4 * floatBytes + 24;
  const Budget budget{cores, ubBytes, bufferCoefficient, 0};
  Plan<Tiling> plan;
  plan.blockDim = TilePool(inputs[0], PoolWindow(), budget, plan.tiling.pool);
  return plan;
}

}  // namespace average_pool_custom_op
