#pragma once
#include "base/diagnostic.h"
#include "flow/author/create_operator.h"

namespace opsmith::flow {

/// The warning GEN004 for each GridSample or RoiAlign whose coordinates come from inputs of the operator,
/// which arrive as bfloat16.
[[nodiscard]] Diagnostics coarse_grid_warnings(const Blueprint& blueprint);

}  // namespace opsmith::flow
