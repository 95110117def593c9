#pragma once
#include <string>
#include <vector>

#include "ascend/host/host.h"

// Private to this module: the time of what the cores did.
namespace opsmith::ascend {

struct Timing {
  double us = 0;
  /// "launch", "memory", "copies" or "vector"
  std::string bottleneck;
};

[[nodiscard]] double cycles_per_repeat(const std::string& call);
[[nodiscard]] double launch_us(std::size_t cores);

/// Whether its loads, vector work and stores take turns.
[[nodiscard]] bool is_serial(const CoreWork& core);

[[nodiscard]] Timing timing_of(const std::vector<CoreWork>& cores);

}  // namespace opsmith::ascend
