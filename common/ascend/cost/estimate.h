#pragma once
#include <string>
#include <vector>

#include "ascend/host/host.h"
#include "report/profile.h"

namespace opsmith::ascend {

/// From what each core did in a call that succeeded. It has no name, inputs or dtype yet.
[[nodiscard]] report::CaseProfile estimate_call(const Call& call, const CallResult& run);

/// The figures behind it, a sentence each.
[[nodiscard]] std::vector<std::string> cost_assumptions();

}  // namespace opsmith::ascend
