#pragma once
#include <string>

#include "flow/context.h"
#include "report/written.h"

namespace opsmith::flow {

/// Checks the operator's sources, the plans of its cases and its compiled kernel. Runs no kernel.
[[nodiscard]] report::Written review(const Context& context, const std::string& name);

}  // namespace opsmith::flow
