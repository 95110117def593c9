#pragma once
#include "ascend/package/cann_project.h"
#include "flow/release/release.h"
#include "report/ascend_release.h"

namespace opsmith::flow {

/// As `release`, on the host model and in the model's own dtypes. Requires the context's target to be Ascend.
[[nodiscard]] report::AscendRelease release_for_ascend(const Context& context, const OpenModel& opened,
                                                       const ReleaseOptions& options,
                                                       const ascend::CannOptions& cann);

}  // namespace opsmith::flow
