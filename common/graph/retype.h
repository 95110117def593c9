#pragma once
#include <map>
#include <string>

#include "graph/model.h"

namespace opsmith::graph {

/// The model with other op types on these nodes. All else stays, node indices too.
[[nodiscard]] Model with_op_types(const Model& model, const std::map<NodeIndex, std::string>& op_types);

}  // namespace opsmith::graph
