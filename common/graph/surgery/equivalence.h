#pragma once
#include "graph/model.h"

// Private to this module: when a spec's node or constant is the same as a model's.
namespace opsmith::graph {

/// Whether two nodes in plain_form do the same to their operands. `node` belongs to `model`.
[[nodiscard]] bool same_operation(const Model& spec, const Node& pattern, const Model& model,
                                  const Node& node);

/// Whether `tensor` is a constant with the numbers of `expected`. A single number may have any rank.
[[nodiscard]] bool holds_constant(const Model& model, const std::string& tensor, const Tensor& expected);

/// The orders in which a node's operands may be taken, the written one first.
[[nodiscard]] std::vector<std::vector<std::size_t>> operand_orders(const Node& node);

}  // namespace opsmith::graph
