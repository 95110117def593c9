#pragma once
#include "flow/release/verdict.h"

namespace opsmith::flow {

/// Adds to a verified release each instance's estimated time, and the pictures of the model's partitions.
void add_estimates(const Context& context, const OpenModel& opened, const std::vector<StitchStep>& steps,
                   const Build& build, report::Release& result);

}  // namespace opsmith::flow
