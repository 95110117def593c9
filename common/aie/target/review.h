#pragma once
#include <string>

#include "target/operator.h"
#include "report/written.h"

namespace opsmith::flow {

/// Checks the operator's sources, the plans of its cases and its compiled kernel. Runs no kernel.
[[nodiscard]] report::Written review(const Context& context, const std::string& name);

/// What it finds in the sources and the plans for that target.
[[nodiscard]] Diagnostics review_for_aie(const Context& context, const Operator& op);

}  // namespace opsmith::flow
