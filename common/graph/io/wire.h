#pragma once
#include "graph/draft.h"

// Private to this module. Protobuf would copy every weight on the way in and twice on the way out, so the
// three levels of its wire format above the weights (model, graph, initializer) are handled here.
namespace opsmith::graph {

/// Fills `draft`, whose large initializers then point into `file`. False if the bytes are no such message.
[[nodiscard]] bool read_wire_format(const SharedBytes& file, Draft& draft);

}  // namespace opsmith::graph
