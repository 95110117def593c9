#pragma once
#include <string_view>

#include "graph/model.h"

namespace opsmith::graph {

/// The model that a formula such as "y = x * Sigmoid(1.702 * x)" describes; docs/guide/operators.md has the
/// language. Its inputs are float[N], in order of first use; its outputs are the results that no later
/// statement reads. Throws InputError EXP001, with the line and the column, and LIM001.
[[nodiscard]] Model parse_expression(std::string_view text);

}  // namespace opsmith::graph
