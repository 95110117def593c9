#pragma once
#include "ascend/emit/kernel.h"

// Private to this module: the text that the families of oplib_rows_plan.h and oplib_rows.h share.
namespace opsmith::ascend {

/// `body` for each `row` of the core's share.
[[nodiscard]] Lines loop_over_rows(const Lines& body);

/// `body` for each `tile` of the TileWalk named `walk`.
[[nodiscard]] Lines loop_over_tiles(std::string_view walk, const Lines& body);

void set_rows_tiling(Kernel& kernel, std::size_t tensors);

/// Defines `tensors` in the plan.
[[nodiscard]] Lines tensor_shapes(const Lines& shapes);

/// Tiles the rows of `space`.
[[nodiscard]] Lines tile_rows(const ir::Axes& axes, const std::vector<Argument>& arguments);

/// `kind` is "Input" or "Output", and `number` the place among `tensors`.
[[nodiscard]] std::string operand_declaration(std::string_view kind, const Argument& argument,
                                              const std::string& name, std::size_t number, int buffers);

}  // namespace opsmith::ascend
