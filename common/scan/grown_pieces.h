#pragma once
#include "scan/pieces.h"

// Private to this module.
namespace opsmith::scan {

/// Disjoint convex sets of the members of `scope` that the generator takes. From the model's end on, each
/// grows backwards from its last node for as long as that holds.
[[nodiscard]] std::vector<Nodes> grown_pieces(const graph::Model& model, const Nodes& scope,
                                              const std::function<bool(graph::NodeIndex)>& is_member,
                                              const Options& options);

}  // namespace opsmith::scan
