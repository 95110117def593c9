#pragma once
#include <vector>

#include "ascend/host/host.h"
#include "report/profile.h"

// Private to this module.
namespace opsmith::ascend {

/// Most gain first, each found by timing the work again without that cost. `least_bytes` is the floor's.
[[nodiscard]] std::vector<report::Advice> advice_on(const std::vector<CoreWork>& cores, double least_bytes);

}  // namespace opsmith::ascend
