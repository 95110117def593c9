#pragma once
#include "report/doctor.h"
#include "target/context.h"

namespace opsmith::flow {

/// Tries what each target needs. The vendors' tools may be absent, unless the user has named them.
[[nodiscard]] report::Doctor doctor(const Context& context);

}  // namespace opsmith::flow
