#pragma once
#include <map>
#include <string>

#include "base/files.h"

namespace opsmith::aie::vitis {

/// The inferences of a timed run.
inline constexpr int kWarmUpRuns = 5;
inline constexpr int kMeasuredRuns = 5;

/// Mean cycles in a measured inference, by the compiler's name of each layer. The time between two stamps is
/// the later one's. `results` has the board's record_timer_ts*.json, and `compiled` is the key's folder.
/// Throws CheckError VAI011, a warning, if they are missing or do not fit together.
[[nodiscard]] std::map<std::string, double> layer_cycles(const fs::path& results, const fs::path& compiled);

/// The mean of the measured inferences in the driver's wall_us.json. Throws CheckError VAI009.
[[nodiscard]] double wall_microseconds(const fs::path& results);

}  // namespace opsmith::aie::vitis
