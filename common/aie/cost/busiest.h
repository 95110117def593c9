#pragma once
#include <algorithm>
#include <numeric>

#include "aie/cost/timeline.h"

// Cores and channels work side by side, so the busiest of them sets the time.
namespace opsmith::aie {

/// Over all its calls.
[[nodiscard]] inline double busiest_core_cycles(const PhaseWork& work) {
  double most = 0;
  for (const std::vector<double>& calls : work.call_cycles)
    most = std::max(most, std::reduce(calls.begin(), calls.end()));
  return most;
}

/// 0 if the stamp has no lane of this kind.
[[nodiscard]] inline double busiest_lane_us(const StampTimeline& stamp, Lane::Kind kind) {
  double most = 0;
  for (const Lane& lane : stamp.lanes) {
    if (lane.kind == kind) most = std::max(most, lane.busy_us);
  }
  return most;
}

}  // namespace opsmith::aie
