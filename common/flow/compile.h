#pragma once
#include <string>

#include "flow/context.h"
#include "report/written.h"

namespace opsmith::flow {

/// Plans every case of an operator, compiles its kernels, and writes what would ship to
/// build/ops/<name>/bundle.
[[nodiscard]] report::Written compile(const Context& context, const std::string& name);

}  // namespace opsmith::flow
