#pragma once
#include <optional>
#include <string>

#include "aie/plan/plan.h"

namespace opsmith::aie {

/// What is wrong with a plan that no PlanBuilder could have made. Without a flaw, every index is in range and
/// no size or address overflows, which check_plan and all other readers take for granted.
[[nodiscard]] std::optional<std::string> flaw_of(const Plan& plan);

}  // namespace opsmith::aie
