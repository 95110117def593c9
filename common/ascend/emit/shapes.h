#pragma once
#include <string>

#include "ir/formula.h"

// Private to this module: the shapes of a formula's values, as the host's code works them out.
namespace opsmith::ascend {

/// Whether it only gives its argument another shape.
[[nodiscard]] bool is_view(const ir::Value& value);

/// The value behind any views.
[[nodiscard]] ir::ValueId viewed(const ir::Formula& formula, ir::ValueId id);

/// An expression of oplib_shapes.h in `inputs`. Of the maps, the value may depend on views only.
[[nodiscard]] std::string shape_expression(const ir::Formula& formula, ir::ValueId id);

/// The same formula with views moved out of the way where that is simple: an unsqueeze to the inputs, and a
/// squeeze to the results.
[[nodiscard]] ir::Formula with_views_outside(ir::Formula formula);

}  // namespace opsmith::ascend
