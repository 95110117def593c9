#pragma once
#include "graph/model.h"

namespace opsmith::graph {

/// For an operator that is not pointwise: the spec with the same ranks, and with a symbol for each extent of
/// an input that its nodes leave open. Extents that can only change together share one, as a layer norm's
/// width does with its scale. Those stay that a constant fixes, that broadcast as 1 or that an operator
/// prescribes, and so do the spec's own symbols. Outputs are declared as far as inference tells.
[[nodiscard]] Model generalize_extents(const Model& spec);

}  // namespace opsmith::graph
