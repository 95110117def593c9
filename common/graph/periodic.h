#pragma once
#include "graph/model.h"

namespace opsmith::graph {

/// Whether the node's result is periodic in its first operand. If that is large, its last bit decides.
[[nodiscard]] inline bool is_periodic(const Node& node) {
  const std::string type = qualified_type(node);
  return type == "Cos" || type == "Mod" || type == "Sin" || type == "Tan";
}

}  // namespace opsmith::graph
