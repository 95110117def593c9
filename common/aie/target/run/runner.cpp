#include "aie/target/run/runner.h"

#include <algorithm>

#include "aie/target/run/vitis_job.h"
#include "base/text.h"
#include "graph/run.h"

namespace opsmith::aie {
namespace {

void run_together(const Context& context, const Build& build, const std::vector<Trial>& trials,
                  std::vector<TrialResult>& results) {
  const auto joint_name = [&](std::size_t position, const std::string& tensor) {
    return trials.size() == 1 ? tensor : graph::name_beside(position, tensor);
  };
  std::vector<std::size_t> models;
  for (const Trial& trial : trials) models.push_back(trial.model);
  VendorJob job = job_for(build, models);
  job.timed = trials.size() == 1;
  for (std::size_t position = 0; position < trials.size(); ++position) {
    for (const auto& [name, tensor] : trials[position].inputs)
      job.inputs[joint_name(position, name)] = tensor;
  }

  TrialResult joint = run_with_vendor(context, build, job);
  for (std::size_t position = 0; position < trials.size(); ++position) {
    TrialResult& result = results[position];
    merge_into(result.diagnostics, joint.diagnostics);
    result.ran_on = joint.ran_on;
    result.measured = joint.measured;
    if (!joint.tensors) {
      result.tensors.reset();
      continue;
    }
    TensorMap outputs;
    for (const std::string& name : build.models[models[position]].model.outputs())
      outputs[name] = std::move(joint.tensors->at(joint_name(position, name)));
    result.tensors = std::move(outputs);
  }
}

Diagnostic lost_board_warning(const Diagnostic& cause) {
  return {.rule = "BRD005",
          .severity = Severity::Warning,
          .where = cause.where,
          .what = sformat("the board was lost, so the results from there on are the simulator's, and not "
                          "validated on hardware ({})",
                          cause.what),
          .fix = "run the command again once it is back; the compiles are kept"};
}

}  // namespace

std::vector<TrialResult> run_trials(const Context& context, const Build& build, Flavor flavor,
                                    const std::vector<Trial>& trials) {
  std::vector<TrialResult> results = simulate(context, build, flavor, trials);
  const bool is_sound = std::ranges::all_of(
      results, [](const TrialResult& result) { return result.tensors && !has_errors(result.diagnostics); });
  if (context.runner.kind != report::Runner::Sim && !trials.empty() && is_sound)
    repeat_on_runner(context, build, trials, results);
  return results;
}

void repeat_on_runner(const Context& context, const Build& build, const std::vector<Trial>& trials,
                      std::vector<TrialResult>& results) {
  std::optional<Diagnostic>& lost = context.runner.state->lost_board;
  try {
    if (!lost) return run_together(context, build, trials, results);
  } catch (const board::Lost& error) {
    lost = lost_board_warning(error.diagnostics().front());
    context.progress("The board is lost; finishing on the simulator");
  }
  for (TrialResult& result : results) {
    result.ran_on.instead_of_board = true;
    result.diagnostics.push_back(lost.value());
  }
}

}  // namespace opsmith::aie
