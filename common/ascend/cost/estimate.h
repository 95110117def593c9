#pragma once
#include <string>
#include <vector>

#include "ascend/host/host.h"
#include "report/two_paths.h"

namespace opsmith::flow {

/// From what each core did in a call that succeeded.
[[nodiscard]] report::AscendEstimate ascend_estimate(const ascend::Call& call, const ascend::CallResult& run);

/// The figures behind it, a sentence each.
[[nodiscard]] std::vector<std::string> ascend_assumptions();

}  // namespace opsmith::flow
