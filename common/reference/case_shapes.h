#pragma once
#include <array>
#include <string>
#include <vector>

#include "graph/model.h"

namespace opsmith::reference {

/// Around a vector (32), a core's tile (1024) and a block of sixteen tiles.
inline constexpr std::array<std::int64_t, 14> kAwkwardSizes{1,    2,    7,    31,    32,    33,    513,
                                                            1023, 1025, 4099, 16383, 16384, 16385, 49999};
/// A prime, so that it ends in a tail whatever the tile.
inline constexpr std::int64_t kLargeSize = 1'000'003;
/// Most cases stay below this, so that validating takes seconds.
inline constexpr std::int64_t kSmallCaseElements = 200'000;

/// Private to this module: one shape for each input of a spec, and the name of the case that uses them.
struct NamedShapes {
  std::string name;
  std::vector<Shape> shapes;
};

[[nodiscard]] std::int64_t largest_input(const std::vector<Shape>& shapes);

/// What the matrix products and the loops of a spec from bind_spec cost to simulate, in elements of a
/// pointwise operator.
[[nodiscard]] std::int64_t product_work(const graph::Model& bound);

/// Distinct shapes that the spec accepts, the first of a middling size. Throws InputError SPC002 if none
/// does.
[[nodiscard]] std::vector<NamedShapes> shapes_to_test(const graph::Model& spec, bool rank_free,
                                                      const std::vector<std::vector<Shape>>& production);

}  // namespace opsmith::reference
