#pragma once
#include <functional>
#include <set>
#include <string>

#include "graph/model.h"

namespace opsmith::graph {

/// `tensors`, and all that they are computed from, also through what a subgraph captures.
[[nodiscard]] std::set<std::string> with_sources(const Model& model, std::set<std::string> tensors);

/// The same, but only by way of nodes for which `passes` holds.
[[nodiscard]] std::set<std::string> with_sources(const Model& model, std::set<std::string> tensors,
                                                 const std::function<bool(const Node&)>& passes);

}  // namespace opsmith::graph
