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

bool TiledSpace::is_dense() const {
  return std::ranges::all_of(tensors, &TiledTensor::is_dense);
}

void TiledSpace::add_to(Kernel& kernel) const {
  kernel.library = "rows";
  append(kernel.members, {sformat("oplib::RowsTiling rows{};", suffix),
                          sformat("oplib::Strides strides{}[{}];", suffix, tensors.size())});
  kernel.tiling_words += static_cast<int>(
      (sizeof(oplib::RowsTiling) + tensors.size() * sizeof(oplib::Strides)) / sizeof(std::int64_t));
  kernel.planning.push_back(sformat("const {} tensors{}{{", is_dense() ? "Shapes" : "Views", suffix));
  for (const TiledTensor& tensor : tensors) kernel.planning.push_back(sformat("    {},", tensor.view));
  kernel.planning.emplace_back("};");
  if (is_dense()) return;
  kernel.members.push_back(sformat("int64_t offsets{}[{}];", suffix, tensors.size()));
  kernel.tiling_words += static_cast<int>(tensors.size());
  kernel.planning.push_back(sformat("SetOffsets(tensors{0}, plan.tiling.offsets{0});", suffix));
}

std::string TiledSpace::tile_elements(const std::string& budget) const {
  return sformat("TileElements(tensors{0}, {1}, plan.tiling.rows{0}, plan.tiling.strides{0})", suffix,
                 budget);
}

std::string TiledSpace::tile_rows(const std::string& space, const ir::Axes& axes,
                                  const std::string& budget) const {
  // The signature's float type has at least two bytes.
  std::int64_t least = 2;
  for (const TiledTensor& tensor : tensors) least = std::min(least, size_of(tensor.argument.dtype));
  return sformat("TileRows({1}, tensors{0}, {2}, {3}, {4}, plan.tiling.rows{0}, plan.tiling.strides{0})",
                 suffix, space, list_of(axes), budget, least);
}

std::string TiledSpace::declaration(std::string_view kind, std::size_t number, int buffers) const {
  const TiledTensor& tensor = tensors[number];
  const std::string start = tensor.is_dense ? "" : sformat(", tiling.offsets{}[{}]", suffix, number);
  return sformat("oplib::{}<{}> {}{}(pipe, {}Gm, {}, tiling.strides{}[{}], {}{});", kind,
                 tensor.argument.type(), tensor.name, kind == "Output" ? "Out" : "In", tensor.argument.name,
                 rows(), suffix, number, buffers, start);
}

}  // namespace opsmith::ascend
