#pragma once
#include "ascend/emit/kernel.h"

// Private to this module: the text that the families of oplib_rows_plan.h and oplib_rows.h share.
namespace opsmith::ascend {

/// `body` for each `row` of the core's share.
[[nodiscard]] Lines loop_over_rows(const Lines& body);

/// `body` for each `tile` of the TileWalk named `walk`.
[[nodiscard]] Lines loop_over_tiles(std::string_view walk, const Lines& body);

/// A tensor that a kernel loads or stores.
struct TiledTensor {
  Argument argument;
  /// It starts the names of its queue and its floats.
  std::string name;
  /// An expression of oplib_views.h, or if it is dense of oplib_shapes.h.
  std::string view;
  bool is_dense = true;
};

/// Tensors that broadcast to one shape, and so share a RowsTiling.
struct TiledSpace {
  /// It ends their names in the tiling data and the plan.
  std::string suffix;
  std::vector<TiledTensor> tensors;

  /// As the kernel has it.
  [[nodiscard]] std::string rows() const { return "tiling.rows" + suffix; }
  /// Adds the tiling data, and defines `tensors` in the plan.
  void add_to(Kernel& kernel) const;
  /// The plan's calls that give a block dim. `space` names the shape whose rows are meant.
  [[nodiscard]] std::string tile_elements(const std::string& budget) const;
  [[nodiscard]] std::string tile_rows(const std::string& space, const ir::Axes& axes,
                                      const std::string& budget) const;
  /// Of the queue of a tensor. `kind` is a class of oplib_rows.h.
  [[nodiscard]] std::string declaration(std::string_view kind, std::size_t number, int buffers) const;

 private:
  [[nodiscard]] bool is_dense() const;
};

}  // namespace opsmith::ascend
