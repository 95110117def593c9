#pragma once
#include <set>
#include <string>

#include "graph/model.h"

namespace opsmith::graph {

/// Whether each element of the node's outputs is one of its first input's, unchanged.
[[nodiscard]] inline bool rearranges(const Node& node) {
  static const std::set<std::string> types{"Expand", "Flatten", "Gather", "Identity",  "Reshape",  "Slice",
                                           "Split",  "Squeeze", "Tile",   "Transpose", "Unsqueeze"};
  return node.domain.empty() && types.contains(node.op_type);
}

}  // namespace opsmith::graph
