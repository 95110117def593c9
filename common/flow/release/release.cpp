#include "flow/release/release.h"

#include "base/text.h"
#include "flow/release/records.h"
#include "flow/release/recorded_case.h"
#include "aie/target/deployment.h"
#include "flow/release/release_folder.h"
#include "flow/release/release_steps.h"
#include "aie/target/run/runner.h"
#include "flow/verify/validate.h"
#include "flow/release/verdict.h"
#include "graph/analysis/shapes.h"

namespace opsmith::flow {
namespace {

report::ReleasedOperator validated_operator(const Context& context, const StitchStep& step,
                                            const aie::Device& device) {
  // The model's own activations come later, from the stitched model.
  return released_operator(step, validate(context, step.op, device, {.with_models = false}));
}

project::Wiring wiring_for(const std::vector<StitchStep>& steps, const aie::Device& device) {
  project::Wiring wiring{.overlay = device.overlay, .tp_size = device.stamps};
  for (const StitchStep& step : steps) {
    for (const std::string& type : step.types)
      wiring.custom_ops[type] = sformat("custom_ops/{0}/{0}.yaml", step.op.name);
  }
  return wiring;
}

CaseRuns case_runs(const Context& context, const Candidate& candidate) {
  return {[&](const TensorMap& inputs) { return original_outputs(context, candidate, inputs); },
          [&](const TensorMap& inputs) { return original_outputs_again(context, candidate, inputs); },
          [&](const TensorMap& inputs) {
            TrialResult run =
                simulate_release(context, candidate.build, candidate.folder, {.inputs = inputs});
            return has_errors(run.diagnostics) ? std::nullopt : std::move(run.tensors);
          }};
}

}  // namespace

void require_releasable(const Context& context, const OpenModel& opened, const ReleaseOptions& options) {
  static_cast<void>(usable_destination(context, opened, options));
  static_cast<void>(model_inputs(opened, options.inputs));
  static_cast<void>(project::wire(opened.target.config, wiring_for({}, opened.target.device)));
}

report::Release release(const Context& context, const OpenModel& opened, const ReleaseOptions& options) {
  const aie::Device& device = opened.target.device;
  graph::require_fixed_dimensions(opened.model);
  const Destination destination = usable_destination(context, opened, options);
  const std::vector<StitchStep> steps = stitch_operators(context, opened, options);
  const TensorMap inputs = model_inputs(opened, options.inputs);
  const project::WiredConfig wired = project::wire(opened.target.config, wiring_for(steps, device));

  report::Release result{.model = opened.folder.name,
                         .device = describe(device),
                         .least_similarity = options.least_similarity.value_or(opened.folder.config.cosine),
                         .config_changes = wired.changes};
  result.diagnostics = require_current_kernels(context, steps);
  for (const StitchStep& step : steps) {
    result.operators.push_back(validated_operator(for_model(context, opened), step, device));
    merge_into(result.diagnostics, result.operators.back().validation.diagnostics);
  }
  if (!result.ok()) return result;

  context.progress(sformat("Stitching {} and comparing it with the original", result.model));
  OperatorFiles operators;
  for (const project::CarriedOp& carried : wired.carried) operators[carried.type] = carried.source;
  for (const StitchStep& step : steps) {
    for (const std::string& type : step.types) operators[type] = step.op.yaml();
  }
  const Build build = build_models(context, {steps.back().after}, operators, device, {aie::Flavor::Fast});
  merge_first_of_each_rule(result.diagnostics, diagnostics_of(build));
  if (!result.ok()) return result;

  Evidence fresh;
  Evidence& evidence = options.evidence != nullptr ? *options.evidence : fresh;
  TempFolder staging(destination.folder.parent_path());
  write_payload(staging.path(), steps, build, wired);
  const Candidate candidate{opened, steps, build, staging.path(), inputs, evidence};
  const Diagnostics known_before = result.diagnostics;
  verify(context, candidate, result);
  if (!result.ok()) return result;
  add_estimates(context, opened, steps, build, result);
  record_case(staging.path(), opened, options, {inputs, evidence.original.value()},
              case_runs(context, candidate), result);
  report::Release shipped = result;
  withhold_private_figures(shipped, known_before);
  write_records(staging.path(), opened, shipped);
  publish(context, staging, destination, result);
  return result;
}

}  // namespace opsmith::flow
