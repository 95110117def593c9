#pragma once
#include "target/operator.h"
#include "report/written.h"

namespace opsmith::flow {

/// Compiles the host side, and the kernel for each dtype, against the host model, and writes the sources that
/// would ship to build/ops/<name>/ascend/bundle.
[[nodiscard]] report::Written compile_for_ascend(const Context& context, const Operator& op);

/// The style rules, and what the host model finds in the first case.
[[nodiscard]] Diagnostics review_for_ascend(const Context& context, const Operator& op);

}  // namespace opsmith::flow
