#pragma once
#include <map>
#include <string>

#include "aie/cost/figures.h"
#include "aie/cost/work.h"

// Guesses a kernel's work in plans that have not been run. Good enough to rank them, and never reported.
namespace opsmith::aie {

/// A call's cycles, as a line over the elements that it outputs.
struct CallCost {
  double fixed = 0;
  double per_element = 0;
};

/// By kernel function.
using CallCosts = std::map<std::string, CallCost>;

/// From the work that a counted run of `plan` gave.
[[nodiscard]] CallCosts fit_call_costs(const Plan& plan, const KernelWork& work, const Figures& figures);

/// The plan's time. Of a long phase that does the same in every call, only the start is played. A function
/// that `costs` lacks is taken to cost nothing, so that its plan gets a real run. Requires a plan without
/// errors.
[[nodiscard]] double extrapolated_us(const Plan& plan, const CallCosts& costs, const Figures& figures);

}  // namespace opsmith::aie
