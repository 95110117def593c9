#pragma once
#include <optional>
#include <string>
#include <vector>

#include "ir/formula.h"

// Private to this module: the shapes of a formula's values, as the host's code works them out.
namespace opsmith::ascend {

/// Whether it only gives its argument another shape.
[[nodiscard]] bool is_view(const ir::Value& value);

/// The value behind any views.
[[nodiscard]] ir::ValueId viewed(const ir::Formula& formula, ir::ValueId id);

/// Whether it takes its argument's elements at other strides, as a Slice, a Transpose or an Expand does.
[[nodiscard]] bool is_strided(const ir::Value& value);

/// The value behind any views and strided maps.
[[nodiscard]] ir::ValueId laid_out(const ir::Formula& formula, ir::ValueId id);

/// Whether it depends on an input.
[[nodiscard]] bool is_variable(const ir::Formula& formula, ir::ValueId id);

/// Whether it is a Slice, Split or Concat along the last axis alone.
[[nodiscard]] bool is_along_last_axis(const ir::Formula& formula, ir::ValueId id);

/// Strided maps that still lack their argument: to the shape of an expression, and to what lines up with an
/// argument of a Concat.
[[nodiscard]] ir::Value expansion_to(const std::string& shape);
[[nodiscard]] ir::Value piece_of(const ir::Formula& formula, ir::ValueId concat, std::size_t index);

/// The expression of oplib_views.h that applies a strided map to `view`.
[[nodiscard]] std::string layout_call(const ir::Value& map, std::string view);

/// Where the elements of an input lie after views and strided maps. None if no strides can say so.
[[nodiscard]] std::optional<std::string> view_expression(const ir::Formula& formula, ir::ValueId id);

/// An expression of oplib_shapes.h in `inputs`. Of the maps, the value may depend on those above and Concat.
[[nodiscard]] std::string shape_expression(const ir::Formula& formula, ir::ValueId id);

/// Lines that give a name to each broadcast or joined shape that `lines` repeat, which then have the name.
[[nodiscard]] std::vector<std::string> name_repeated_shapes(std::vector<std::string>& lines);

/// The same formula with views moved out of the way where that is simple: an unsqueeze to the inputs, and a
/// squeeze to the results.
[[nodiscard]] ir::Formula with_views_outside(ir::Formula formula);

}  // namespace opsmith::ascend
