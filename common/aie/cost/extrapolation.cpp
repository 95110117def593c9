#include "aie/cost/extrapolation.h"

#include <algorithm>
#include <numeric>

#include "aie/plan/stall.h"

namespace opsmith::aie {
namespace {

double output_elements_per_call(const Plan& plan, const Phase& phase) {
  const std::vector<BufferId>& arguments = phase.kernel.arguments;
  const double elements = element_count(plan.buffers[arguments.back()].type.shape);
  return elements / calls_per_buffer(phase, Core{}, static_cast<int>(arguments.size()) - 1);
}

double busiest_core_cycles(const PhaseWork& work) {
  double most = 0;
  for (const std::vector<double>& calls : work.call_cycles)
    most = std::max(most, std::reduce(calls.begin(), calls.end()));
  return most;
}

}  // namespace

CallCosts fit_call_costs(const Plan& plan, const KernelWork& work, const Figures& figures) {
  struct Totals {
    double calls = 0;
    double elements = 0;
    double cycles = 0;
  };
  std::map<std::string, Totals> by_function;
  for (std::size_t stamp = 0; stamp < plan.stamps.size(); ++stamp) {
    for (std::size_t index = 0; index < plan.stamps[stamp].phases.size(); ++index) {
      const Phase& phase = plan.stamps[stamp].phases[index];
      Totals& totals = by_function[phase.kernel.function];
      totals.calls += phase.kernel.calls;
      totals.elements += phase.kernel.calls * output_elements_per_call(plan, phase);
      totals.cycles += busiest_core_cycles(work.at(stamp).at(index));
    }
  }
  // One run cannot tell the two parts apart, so the fixed one is what any call costs.
  const double fixed = figures["call_cycles"];
  CallCosts costs;
  for (const auto& [function, totals] : by_function)
    costs[function] = {fixed, std::max(0.0, totals.cycles - fixed * totals.calls) / totals.elements};
  return costs;
}

KernelWork extrapolate_work(const Plan& plan, const CallCosts& costs) {
  return uniform_work(plan, [&](const Phase& phase) {
    const auto found = costs.find(phase.kernel.function);
    if (found == costs.end()) return 0.0;
    return found->second.fixed + found->second.per_element * output_elements_per_call(plan, phase);
  });
}

}  // namespace opsmith::aie
