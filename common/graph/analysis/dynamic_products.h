#pragma once
#include <vector>

#include "graph/model.h"

namespace opsmith::graph {

/// A DynamicQuantizeLinear, the integer products of its codes, and the casts and multiplications that rescale
/// their sums, in order. Empty unless `index` is one of those.
[[nodiscard]] std::vector<NodeIndex> dynamic_products(const Model& model, NodeIndex index);

[[nodiscard]] bool is_in_dynamic_product(const Model& model, NodeIndex index);

}  // namespace opsmith::graph
