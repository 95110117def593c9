// The shapes and the tiling of rope. What does not fit throws std::invalid_argument.
// Generated from scaffold/ascend/plan.h.inja. Edit it as you like;
// `make generate OP=rope` renders it again and keeps an edited file.
#pragma once
#include "../op_kernel/rope_custom_tiling.h"
#include "oplib_rows_plan.h"
#include "rope_custom_knobs.h"

namespace rope_custom_op {

using namespace oplib;
using Tiling = RopeCustomTiling;

inline Shapes OutputShapes(const Shapes& inputs) {
  const Shape shape1 = Broadcast({EqualPart(inputs[0], -1, 0, 2).shape, EqualPart(inputs[0], -1, 1, 2).shape, Unsqueezed(inputs[1], {-3}), Unsqueezed(inputs[2], {-3})});
  Shapes outputs;
  outputs.push_back(Concatenated({shape1, shape1}, -1));
  return outputs;
}

// `floatBytes` is the size of the signature's float type. design.md has the buffers behind the coefficient.
inline Plan<Tiling> MakePlan(const Shapes& inputs, int64_t floatBytes, int64_t cores, int64_t ubBytes) {
  ApplyKnobs(inputs, cores, ubBytes);
  const int64_t bufferCoefficient = 12 * floatBytes + 28;
  const Budget budget{cores, ubBytes, bufferCoefficient, 0};
  Plan<Tiling> plan;
  const Shape shape1 = Broadcast({EqualPart(inputs[0], -1, 0, 2).shape, EqualPart(inputs[0], -1, 1, 2).shape, Unsqueezed(inputs[1], {-3}), Unsqueezed(inputs[2], {-3})});
  const Shape shape2 = Concatenated({shape1, shape1}, -1);
  const Views tensors{
      Unsqueezed(inputs[1], {-3}),
      EqualPart(inputs[0], -1, 0, 2),
      Unsqueezed(inputs[2], {-3}),
      EqualPart(inputs[0], -1, 1, 2),
      Piece(shape2, {shape1, shape1}, -1, 0),
      Piece(shape2, {shape1, shape1}, -1, 1),
  };
  SetOffsets(tensors, plan.tiling.offsets);
  RequireAllOrNoneEmpty(tensors, 4);
  plan.blockDim = TileElements(tensors, budget, plan.tiling.rows, plan.tiling.strides);
  return plan;
}

}  // namespace rope_custom_op
