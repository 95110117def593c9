#pragma once
#include "graph/analysis/shapes.h"

namespace opsmith::reference {

/// `extents`, by symbol, with those changed that a convolution or an attention ties to others, or to its
/// attributes: channels to groups, a mask's length to the keys. No search one extent at a time would find
/// them.
[[nodiscard]] graph::Dims with_implied_extents(const graph::Model& spec, graph::Dims extents);

}  // namespace opsmith::reference
