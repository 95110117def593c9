#pragma once
#include <vector>

#include "aie/cost/timeline.h"
#include "aie/emit/emit.h"
#include "report/split.h"
#include "target/operator.h"

// How an operator's work is split into phases, and what each is estimated to take.
namespace opsmith::aie {

/// The steps of a generated kernel, in the tiler's order; none for one that was adopted or written by hand.
[[nodiscard]] std::vector<StepSummary> generated_steps(const Operator& op,
                                                       const std::optional<ir::Formula>& formula);

/// From a plan for `test` without errors, as if its kernels took no time.
[[nodiscard]] report::Split planned_split(const Operator& op, const std::vector<StepSummary>& steps,
                                          const reference::Case& test, const Plan& plan);

}  // namespace opsmith::aie
