#pragma once
#include <optional>

#include "base/files.h"

namespace opsmith::ascend {

/// The sum of `Total Time(us)` over all rows of the op_statistic.csv below `folder`, which
/// torch_npu.profiler wrote. None if there is no such file.
/// Throws InputError PRF002 if there are several, or it has no such times.
[[nodiscard]] std::optional<double> profiled_total_us(const fs::path& folder);

}  // namespace opsmith::ascend
