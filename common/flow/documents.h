#pragma once
#include "flow/operator.h"

namespace opsmith::flow {

/// README.md and design.md as they would be written today. The tables come from the plan for the operator's
/// largest case, on the command line's target.
[[nodiscard]] FileSet render_documents(const Context& context, const Operator& op);

}  // namespace opsmith::flow
