// The shapes and the tiling of rms_norm. What does not fit throws std::invalid_argument.
// Generated from scaffold/ascend/plan.h.inja. Edit it as you like;
// `make generate OP=rms_norm` renders it again and keeps an edited file.
#pragma once
#include "../op_kernel/rms_norm_custom_tiling.h"
#include "oplib_rows_plan.h"
#include "rms_norm_custom_knobs.h"

namespace rms_norm_custom_op {

using namespace oplib;
using Tiling = RmsNormCustomTiling;

// A caller in PyTorch chooses these. CANN's operator has the spec's values.
struct Attributes {
  float eps = 1e-05f;
};

inline Shapes OutputShapes(const Shapes& inputs, [[maybe_unused]] const Attributes& attributes = {}) {
  Shapes outputs;
  outputs.push_back(Broadcast({inputs[0], inputs[1]}));
  return outputs;
}

// `floatBytes` is the size of the signature's float type. design.md has the buffers behind the coefficient.
inline Plan<Tiling> MakePlan(const Shapes& inputs, int64_t floatBytes, int64_t cores, int64_t ubBytes,
                             const Attributes& attributes = {}) {
  ApplyKnobs(inputs, cores, ubBytes);
  const int64_t bufferCoefficient = 6 * floatBytes + 20;
  const Budget budget{cores, ubBytes, bufferCoefficient, 800};
  Plan<Tiling> plan;
  const Shapes tensors{
      inputs[0],
      inputs[1],
      Broadcast({inputs[0], inputs[1]}),
  };
  const Shape space = SpaceOf(tensors);
  plan.blockDim = TileRows(space, tensors, {-1}, budget, 2, plan.tiling.rows, plan.tiling.strides);
  TakeSeveralRows(plan.tiling.rows);
  RequireWholeRows(inputs[0], space, {-1});
  plan.tiling.eps = BitsOf(attributes.eps);
  return plan;
}

}  // namespace rms_norm_custom_op
