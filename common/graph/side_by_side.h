#pragma once
#include <string>
#include <vector>

#include "graph/model.h"

namespace opsmith::graph {

/// What `tensor` of the model at `position` is called in side_by_side's result.
[[nodiscard]] std::string name_beside(std::size_t position, const std::string& tensor);

/// One model that holds all of `models`, unconnected. Requires at least one, and equal opsets and functions.
[[nodiscard]] Model side_by_side(const std::vector<Model>& models);

}  // namespace opsmith::graph
