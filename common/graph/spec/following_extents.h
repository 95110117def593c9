#pragma once
#include <compare>
#include <set>
#include <vector>

#include "graph/model.h"

// Extents of a spec's inputs that follow from others without being equal to them, which no symbol can say:
// the blocks of packed weights, and the number of their scales and zero points.
namespace opsmith::graph {

struct InputAxis {
  std::size_t input = 0;
  std::size_t axis = 0;
  auto operator<=>(const InputAxis&) const = default;
};

/// `shapes` has one for each input, of which only the ranks count.
[[nodiscard]] std::set<InputAxis> following_axes(const Model& spec, const std::vector<Shape>& shapes);

/// The shapes with the extents that the others demand along those axes.
[[nodiscard]] std::vector<Shape> with_following_extents(const Model& spec, std::vector<Shape> shapes);

}  // namespace opsmith::graph
