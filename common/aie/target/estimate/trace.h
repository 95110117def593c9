#pragma once
#include <string>

#include "aie/cost/timeline.h"

namespace opsmith::aie {

/// The timeline in the Trace Event format, which Perfetto opens: a process per stamp, a thread per channel or
/// core.
[[nodiscard]] std::string to_trace(const Plan& plan, const Timeline& timeline);

}  // namespace opsmith::aie
