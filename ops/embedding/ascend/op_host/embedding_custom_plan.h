// The shapes and the tiling of embedding. What does not fit throws std::invalid_argument.
// Generated from scaffold/ascend/plan.h.inja. Edit it as you like;
// `make generate OP=embedding` renders it again and keeps an edited file.
#pragma once
#include "../op_kernel/embedding_custom_tiling.h"
#include "oplib_index_plan.h"
#include "embedding_custom_knobs.h"

namespace embedding_custom_op {

using namespace oplib;
using Tiling = EmbeddingCustomTiling;

inline Shapes OutputShapes(const Shapes& inputs) {
  Shapes outputs;
  outputs.push_back(Gathered(inputs[0], inputs[1], -2));
  return outputs;
}

// `floatBytes` is the size of the signature's float type. design.md has the buffers behind the coefficient.
inline Plan<Tiling> MakePlan(const Shapes& inputs, int64_t floatBytes, int64_t cores, int64_t ubBytes) {
  ApplyKnobs(inputs, cores, ubBytes);
  const int64_t bufferCoefficient = 4 * floatBytes + 8;
  const Budget budget{cores, ubBytes, bufferCoefficient, 0};
  Plan<Tiling> plan;
  plan.blockDim = TileGather(inputs[0], inputs[1], -2, budget, plan.tiling.index);
  return plan;
}

}  // namespace embedding_custom_op
