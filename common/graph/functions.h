#pragma once
#include <functional>

#include "graph/model.h"

namespace opsmith::graph {

/// The model with each node for which `should_expand` holds replaced by the body that ONNX defines for its
/// operator, and so on within those bodies. A node without a body stays. Dimensions may be symbolic.
/// A body's Constant nodes become initializers and its CastLike nodes become Cast, so that what it computes
/// from constants alone is constant. Inputs, outputs and the names of the model's own tensors stay.
[[nodiscard]] Model expand_functions(const Model& model,
                                     const std::function<bool(const Node&)>& should_expand);

}  // namespace opsmith::graph
