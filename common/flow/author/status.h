#pragma once
#include <string>

#include "target/context.h"
#include "report/status.h"

namespace opsmith::flow {

/// Each stage of the operator, from the contents of its files alone. Changes nothing in its folder.
[[nodiscard]] report::OperatorStatus status(const Context& context, const std::string& name);

}  // namespace opsmith::flow
