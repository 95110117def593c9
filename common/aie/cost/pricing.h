#pragma once
#include <string_view>

#include "aie/cost/figures.h"
#include "aie/cost/work.h"

namespace opsmith::aie {

/// Turns the counts of one run of `plan` into cycles. A call takes as long as its busiest slot, plus all that
/// cannot overlap: soft-float calls, chains of dependent steps, and the overhead of the call and its loops.
[[nodiscard]] KernelWork price_work(const Plan& plan, std::string_view counts, const Figures& figures);

}  // namespace opsmith::aie
