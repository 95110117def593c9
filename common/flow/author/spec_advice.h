#pragma once
#include "base/diagnostic.h"
#include "flow/author/create_operator.h"

namespace opsmith::flow {

/// The warning GEN004 for each GridSample whose grid is an input of the operator, and so arrives as bfloat16.
[[nodiscard]] Diagnostics coarse_grid_warnings(const Blueprint& blueprint);

}  // namespace opsmith::flow
