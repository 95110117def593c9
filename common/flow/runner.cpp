#include "flow/runner.h"

namespace opsmith::flow {

std::vector<TrialResult> run_trials(const Context& context, const Build& build, aie::Flavor flavor,
                                    const std::vector<Trial>& trials) {
  std::vector<TrialResult> results = simulate(context, build, flavor, trials);
  repeat_on_runner(context, build, trials, results);
  return results;
}

void repeat_on_runner(const Context& context, const Build& /*build*/, const std::vector<Trial>& /*trials*/,
                      std::vector<TrialResult>& /*results*/) {
  if (context.runner.kind == report::Runner::Sim) return;
  throw InputError(
      {.rule = "USE001", .what = "this build has no driver for that runner", .fix = "use --runner sim"});
}

Context for_model(Context context, const OpenModel& opened) {
  if (!opened.target.config.path.empty()) context.vitis_config = opened.target.config.path;
  return context;
}

Context on_simulator(Context context) {
  context.runner.kind = report::Runner::Sim;
  return context;
}

}  // namespace opsmith::flow
