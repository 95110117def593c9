#pragma once
#include "flow/release.h"

// What the releases of all targets do alike.
namespace opsmith::flow {

/// Where the release goes. Throws InputError REL004 if something else is there.
[[nodiscard]] fs::path usable_folder(const Context& context, const OpenModel& opened,
                                     const ReleaseOptions& options);

[[nodiscard]] TensorMap release_inputs(const OpenModel& opened, const ReleaseOptions& options);

/// One step for each listed operator, and at least one.
[[nodiscard]] std::vector<StitchStep> stitch_operators(const Context& context, const OpenModel& opened,
                                                       const ReleaseOptions& options);

/// Its instances are not yet judged.
[[nodiscard]] report::ReleasedOperator released_operator(const StitchStep& step,
                                                         report::Validation validation);

/// Moves a finished release into place, with its tarball if one is wanted.
void publish(const Context& context, TempFolder& staging, const fs::path& folder,
             const ReleaseOptions& options, report::Release& result);

}  // namespace opsmith::flow
