#pragma once
#include <string>
#include <vector>

#include "graph/model.h"

namespace opsmith::reference {

/// Private to this module: one shape for each input of a spec, and the name of the case that uses them.
struct NamedShapes {
  std::string name;
  std::vector<Shape> shapes;
};

/// Distinct shapes that the spec accepts, the first of a middling size. Throws InputError SPC002 if none
/// does.
[[nodiscard]] std::vector<NamedShapes> shapes_to_test(const graph::Model& spec, bool rank_free,
                                                      const std::vector<std::vector<Shape>>& production);

}  // namespace opsmith::reference
