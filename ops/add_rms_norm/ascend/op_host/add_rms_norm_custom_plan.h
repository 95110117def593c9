// The shapes and the tiling of add_rms_norm. What does not fit throws std::invalid_argument.
// Generated from scaffold/ascend/plan.h.inja. Edit it as you like;
// `make generate OP=add_rms_norm` renders it again and keeps an edited file.
#pragma once
#include "../op_kernel/add_rms_norm_custom_tiling.h"
#include "oplib_rows_plan.h"
#include "add_rms_norm_custom_knobs.h"

namespace add_rms_norm_custom_op {

using namespace oplib;
using Tiling = AddRmsNormCustomTiling;

// A caller in PyTorch chooses these. CANN's operator has the spec's values.
struct Attributes {
  float eps = 1e-05f;
};

inline Shapes OutputShapes(const Shapes& inputs, [[maybe_unused]] const Attributes& attributes = {}) {
  const Shape shape1 = Broadcast({inputs[0], inputs[1]});
  Shapes outputs;
  outputs.push_back(Broadcast({Reduced(shape1, {-1}), inputs[0], inputs[1], inputs[2]}));
  outputs.push_back(shape1);
  return outputs;
}

// `floatBytes` is the size of the signature's float type. design.md has the buffers behind the coefficient.
inline Plan<Tiling> MakePlan(const Shapes& inputs, int64_t floatBytes, int64_t cores, int64_t ubBytes,
                             const Attributes& attributes = {}) {
  ApplyKnobs(inputs, cores, ubBytes);
  const int64_t bufferCoefficient = 10 * floatBytes + 24;
  const Budget budget{cores, ubBytes, bufferCoefficient, 800};
  Plan<Tiling> plan;
  const Shape shape1 = Broadcast({inputs[0], inputs[1]});
  const Shapes tensors{
      inputs[0],
      inputs[1],
      inputs[2],
      Broadcast({Reduced(shape1, {-1}), inputs[0], inputs[1], inputs[2]}),
      shape1,
  };
  RequireAllOrNoneEmpty(tensors, 3);
  const Shape space = SpaceOf(tensors);
  plan.blockDim = TileRows(space, tensors, {-1}, budget, 2, plan.tiling.rows, plan.tiling.strides);
  TakeSeveralRows(plan.tiling.rows);
  RequireWholeRows(shape1, space, {-1});
  plan.tiling.eps = BitsOf(attributes.eps);
  return plan;
}

}  // namespace add_rms_norm_custom_op
