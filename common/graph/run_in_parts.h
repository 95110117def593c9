#pragma once
#include <functional>
#include <set>
#include <string>
#include <vector>

#include "graph/model.h"

namespace opsmith::graph {

/// Computes a node's outputs from its inputs, both in the node's order.
using NodeRunner = std::function<std::vector<Tensor>(const Node& node, std::vector<Tensor> inputs)>;

/// The model's outputs. `runner` computes the nodes whose op type is in `op_types`, and ONNX Runtime the
/// stretches between them. Throws ort::Failure, and what `runner` throws.
[[nodiscard]] TensorMap run_in_parts(const Model& model, TensorMap inputs,
                                     const std::set<std::string>& op_types, const NodeRunner& runner);

}  // namespace opsmith::graph
