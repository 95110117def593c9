#pragma once
#include <string>

#include "aie/cost/timeline.h"

namespace opsmith::report {

/// The timeline in the Trace Event format, which Perfetto opens: a process per stamp, a thread per channel or
/// core.
[[nodiscard]] std::string to_trace(const aie::Plan& plan, const aie::Timeline& timeline);

}  // namespace opsmith::report
