#pragma once
#include <map>
#include <string>

#include "aie/tiler/match_pattern.h"
#include "graph/model.h"

namespace opsmith::aie {

/// The node's attributes as a tiler sees them. Tensors, graphs and lists of strings are left out.
[[nodiscard]] std::map<std::string, Attribute> tiler_attributes(const graph::Node& node);

/// Replaces the stock nodes that `pattern` claims by custom nodes, as the vendor's compiler does.
[[nodiscard]] graph::Model apply_pattern(const graph::Model& model, const MatchPattern& pattern);

}  // namespace opsmith::aie
