#pragma once
#include "graph/draft.h"

// Private to this module: function bodies for the standard operators that have none in ONNX, and no right
// kernel in ONNX Runtime. Each is a template in scaffold/bodies/.
namespace opsmith::graph {

/// Whether some node of this type has one.
[[nodiscard]] bool may_have_own_body(const std::string& op_type);

[[nodiscard]] bool has_own_body(const Model& model, NodeIndex index);

/// Requires has_own_body.
[[nodiscard]] onnx::FunctionProto own_body(const Model& model, NodeIndex index);

}  // namespace opsmith::graph
