#pragma once
#include "report/profile.h"

namespace opsmith::report {

/// The operator against the profile's baseline, as a device has measured both; or else how to measure them.
[[nodiscard]] Document two_path_report(const Profile& profile);

}  // namespace opsmith::report
