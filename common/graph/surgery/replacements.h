#pragma once
#include <vector>

#include "graph/surgery/stitch.h"

namespace opsmith::graph {

struct Replacement {
  CustomOp op;
  std::vector<Match> matches;
};

/// As stitch, for several operators in one pass over the model. Requires at least one. Throws InputError
/// SEL003 if two of the new nodes would feed each other.
[[nodiscard]] Model stitch_all(const Model& model, const std::vector<Replacement>& replacements);

}  // namespace opsmith::graph
