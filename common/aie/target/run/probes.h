#pragma once
#include "target/context.h"
#include "report/doctor.h"

namespace opsmith::flow {

/// Tries the host compiler, Vitis AI and the board. The last two may be absent, unless the user has named
/// them.
[[nodiscard]] report::Doctor doctor(const Context& context);

}  // namespace opsmith::flow
