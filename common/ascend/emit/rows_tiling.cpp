#include "ascend/emit/rows_tiling.h"

#include <algorithm>

#include "ascend/oplib/oplib_rows_tiling.h"
#include "base/text.h"

namespace opsmith::ascend {

Lines loop_over_rows(const Lines& body) {
  return braced("for (int64_t row = oplib::FirstRow(tiling.rows); row < oplib::EndRow(tiling.rows); ++row)",
                body);
}

Lines loop_over_tiles(std::string_view walk, const Lines& body) {
  return braced(sformat("for (oplib::Tile tile = {0}.First(); tile.Exists(); tile = {0}.After(tile))", walk),
                body);
}

void set_rows_tiling(Kernel& kernel, std::size_t tensors) {
  kernel.library = "rows";
  kernel.members = {"oplib::RowsTiling rows;", sformat("oplib::Strides strides[{}];", tensors)};
  kernel.tiling_words =
      static_cast<int>((sizeof(oplib::RowsTiling) + tensors * sizeof(oplib::Strides)) / sizeof(std::int64_t));
}

Lines tensor_shapes(const Lines& shapes) {
  Lines lines{"const Shapes tensors{"};
  for (const std::string& shape : shapes) lines.push_back(sformat("    {},", shape));
  lines.emplace_back("};");
  return lines;
}

Lines tile_rows(const ir::Axes& axes, const std::vector<Argument>& arguments) {
  // The signature's float type has at least two bytes.
  std::int64_t least = 2;
  for (const Argument& argument : arguments) least = std::min(least, size_of(argument.dtype));
  return {sformat("const Shape axes{};", list_of(axes)),
          sformat("plan.blockDim = TileRows(space, tensors, axes, budget, {}, plan.tiling.rows, "
                  "plan.tiling.strides);",
                  least)};
}

std::string operand_declaration(std::string_view kind, const Argument& argument, const std::string& name,
                                std::size_t number, int buffers) {
  return sformat("oplib::{}<{}> {}{}(pipe, {}Gm, tiling.rows, tiling.strides[{}], {});", kind,
                 argument.type(), name, kind == "Input" ? "In" : "Out", argument.name, number, buffers);
}

}  // namespace opsmith::ascend
