#pragma once
#include "scan/support.h"

namespace opsmith::scan {

/// Private to this module: the verdict of the gravest limit that a node breaks. Requires static shapes.
[[nodiscard]] std::optional<Verdict> broken_limit(const graph::Model& model, graph::NodeIndex index,
                                                  const Support& support);

}  // namespace opsmith::scan
