#pragma once
#include <functional>

#include "report/offload.h"

namespace opsmith::cli {

/// For OffloadRequest::advance. Writes to standard error: a bar per phase on a terminal, else plain lines.
[[nodiscard]] std::function<void(report::Phase, std::size_t, std::size_t)> phase_progress();

}  // namespace opsmith::cli
