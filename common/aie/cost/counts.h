#pragma once
#include <array>
#include <cstdint>

#include "aie/device/opsmith/core_abi.h"

namespace opsmith::aie {

/// How many of each abi::Op one call took. A run's counts are these, as they lie in memory, for each stamp,
/// phase, core and call in turn.
using OpCounts = std::array<std::uint64_t, abi::kOps>;

}  // namespace opsmith::aie
