#pragma once
#include <vector>

#include "reference/case_shapes.h"

namespace opsmith::reference {

/// Private to this module. Shapes made from those that the spec declares, by giving its symbols awkward
/// extents, each moved up to the next that the nodes accept. With `rank_free`, leading axes also come and go.
/// The first is of a middling size.
[[nodiscard]] std::vector<NamedShapes> shapes_as_declared(const graph::Model& spec, bool rank_free,
                                                          const std::vector<std::vector<Shape>>& production);

}  // namespace opsmith::reference
