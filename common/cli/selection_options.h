#pragma once
#include <vector>

#include "cli/arguments.h"
#include "graph/surgery/selection.h"

namespace opsmith::cli {

/// --nodes
[[nodiscard]] Option nodes_option();

/// --absorb-layout and --absorb-qdq
[[nodiscard]] std::vector<Option> widening_options();
[[nodiscard]] graph::Widening widening_of(const Arguments& arguments);

}  // namespace opsmith::cli
