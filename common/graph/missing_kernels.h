#pragma once
#include <functional>

#include "graph/draft.h"

// Private to this module and `golden`: what runs in place of a node for which ONNX Runtime has no kernel.
namespace opsmith::graph {

/// Found by loading the node alone.
[[nodiscard]] bool lacks_kernel(const Model& model, NodeIndex index);

[[nodiscard]] onnx::NodeProto cast_node(const std::string& from, const std::string& to, DType dtype);

/// The model with each node for which `is_wanted` holds in a wider type, if ONNX Runtime has one.
[[nodiscard]] Model with_wider_types(const Model& model, const std::function<bool(NodeIndex)>& is_wanted);

/// Each node that has no kernel for its dtypes becomes its function body, or is computed in a wider type.
[[nodiscard]] Model with_missing_kernels_replaced(const Model& model);

}  // namespace opsmith::graph
