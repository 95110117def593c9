#pragma once
#include "aie/target/estimate/estimate.h"
#include "report/two_paths.h"

namespace opsmith::flow {

/// Estimates an operator's performance cases in each dtype, and writes the reports to
/// build/ops/<name>/ascend/, with the cases and the script for a device in device/.
[[nodiscard]] report::AscendProfile profile_for_ascend(const Context& context, const Operator& op,
                                                       const ProfileOptions& options);

}  // namespace opsmith::flow
