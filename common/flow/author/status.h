#pragma once
#include <string>

#include "report/status.h"
#include "target/operator.h"

namespace opsmith::flow {

/// Each stage of the operator, from the contents of its files alone. Changes nothing in its folder.
[[nodiscard]] report::OperatorStatus status(const Context& context, const Operator& op);

}  // namespace opsmith::flow
