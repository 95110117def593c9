#pragma once
#include "flow/release/release.h"

// What the releases of all targets do alike.
namespace opsmith::flow {

/// One step for each listed operator, and at least one.
[[nodiscard]] std::vector<StitchStep> stitch_operators(const Context& context, const OpenModel& opened,
                                                       const ReleaseOptions& options);

/// Its instances are not yet judged.
[[nodiscard]] report::ReleasedOperator released_operator(const StitchStep& step,
                                                         report::Validation validation);

/// What require_current_kernel says of each.
[[nodiscard]] Diagnostics require_current_kernels(const Context& context,
                                                  const std::vector<StitchStep>& steps);

}  // namespace opsmith::flow
