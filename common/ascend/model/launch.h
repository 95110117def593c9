#pragma once
#include <functional>

#include "ascend/model/core.h"

namespace ascend_model {

inline constexpr int64_t kMostBlocks = 65535;

/// Runs `kernel` for each block in turn, and gives what they did, without outputs. Throws CheckError on a
/// trap.
[[nodiscard]] opsmith::ascend::CallResult run_blocks(const Launch& launch,
                                                     const std::function<void()>& kernel);

}  // namespace ascend_model
