#include "flow/release/release.h"

#include "base/text.h"
#include "flow/author/stale_kernel.h"
#include "flow/offload/rewrite.h"
#include "flow/release/records.h"
#include "flow/release/release_file.h"
#include "flow/release/release_folder.h"
#include "flow/release/split_chains.h"
#include "flow/release/stitch_steps.h"
#include "flow/verify/validate.h"
#include "graph/analysis/shapes.h"
#include "graph/surgery/region.h"
#include "target/targets.h"

namespace opsmith::flow {
namespace {

constexpr double kLeastSimilarityAsDeployed = 0.99;

/// Every operator is for the one target of the release, on the model's own device.
Context release_context(const Context& context, const OpenModel& opened) {
  return for_model(on_target(context, target_of(context)), opened);
}

void require_usable_options(const Context& context, const OpenModel& opened, const ReleaseOptions& options) {
  const Target& target = target_of(context);
  require_runner(context, target);
  if (options.rename_instances)
    require_feature(context, target, Feature::InstanceTypes, "--rename-instances");
  graph::require_fixed_dimensions(opened.model);
}

/// Its instances are not yet judged.
report::ReleasedOperator released_operator(const StitchStep& step, report::Validation validation) {
  report::ReleasedOperator released{.type = step.op.type(), .validation = std::move(validation)};
  // All at once, since each call indexes the whole model.
  std::vector<graph::NodeIndex> nodes;
  for (const graph::Match& match : step.matches)
    nodes.insert(nodes.end(), match.nodes.begin(), match.nodes.end());
  const std::vector<std::string> words = graph::node_words(step.before, nodes);
  auto next = words.begin();
  for (const graph::Match& match : step.matches) {
    released.instances.push_back({std::vector(next, next + std::ssize(match.nodes))});
    next += std::ssize(match.nodes);
  }
  return released;
}

report::Release validated_operators(const Context& context, const OpenModel& opened,
                                    const std::vector<StitchStep>& steps) {
  const Target& target = target_of(context);
  report::Release result{.model = opened.folder.name, .target = target.facts.name};
  result.device = target.device(context);
  result.rewrites = opened.rewrites;
  result.simulator_only = target.facts.simulator_only;
  for (const StitchStep& step : steps)
    merge_into(result.diagnostics, require_current_kernel(step.op, target));
  if (context.runner.kind != report::Runner::Sim && steps.size() > 1) {
    // Only those that pass on the simulator are worth a compile of minutes.
    std::vector<Operator> sound;
    for (const StitchStep& step : steps) {
      if (validate(on_simulator(context), step.op, {.with_models = false}).ok()) sound.push_back(step.op);
    }
    target.prepare_cases(context, sound);
  }
  for (const StitchStep& step : steps) {
    // The model's own activations come later, from the stitched model.
    result.operators.push_back(released_operator(step, validate(context, step.op, {.with_models = false})));
    merge_into(result.diagnostics, result.operators.back().validation.diagnostics);
  }
  return result;
}

}  // namespace

bool renames_instances(const OpenModel& opened, const ReleaseOptions& options) {
  return options.rename_instances || opened.folder.config.rename_instances;
}

void require_releasable(const Context& context, const OpenModel& opened, const ReleaseOptions& options) {
  require_usable_options(context, opened, options);
  static_cast<void>(usable_destination(context, opened, options));
  static_cast<void>(input_sets(opened));
  const Context own = release_context(context, opened);
  static_cast<void>(target_of(own).deployment(own, opened, {}));
}

report::Release release(const Context& context, const OpenModel& opened, const ReleaseOptions& options) {
  require_usable_options(context, opened, options);
  require_equivalent_rewrites(context, opened);
  const std::vector<StitchStep> steps = stitch_steps(
      release_context(context, opened), opened, options.operators.value_or(opened.folder.config.operators),
      renames_instances(opened, options));
  const bool remembers = opened.folder.stored && (has_new_inputs(opened) || !context.references.empty());
  if (remembers) static_cast<void>(release_file_for(context, opened, opened.folder, {}));
  Evidence evidence;
  report::Release result = release(context, opened, steps, options, evidence);
  if (remembers && result.ok()) record_in_release_file(context, opened, {});
  return result;
}

report::Release release(const Context& context, const OpenModel& opened, const std::vector<StitchStep>& steps,
                        const ReleaseOptions& options, Evidence& evidence) {
  const Context own = release_context(context, opened);
  const Destination destination = usable_destination(own, opened, options);
  std::vector<InputSet> sets = input_sets(opened);
  const std::unique_ptr<Deployment> deployment = target_of(own).deployment(own, opened, steps);
  report::Release result = validated_operators(own, opened, steps);
  result.in_float32.least_similarity = options.least_similarity.value_or(opened.folder.config.cosine);
  result.as_deployed.least_similarity =
      std::min(result.in_float32.least_similarity, kLeastSimilarityAsDeployed);
  if (opened.inputs) result.case_origin = report::CaseOrigin::Given;
  if (!result.ok()) return result;

  own.progress(sformat("Stitching {} and comparing it with the original", result.model));
  TempFolder staging(destination.folder.parent_path());
  deployment->write(staging.path(), result);
  if (!result.ok()) return result;

  probe_split_chains(opened, deployment->split_chains(), sets, result.diagnostics);
  const Candidate candidate{own, opened, steps, *deployment, sets, evidence};
  const Diagnostics known_before = result.diagnostics;
  verify(candidate, result);
  if (!result.ok()) return result;

  deployment->add_estimates(result);
  record_case(staging.path(), candidate, options, result);
  report::Release shipped = result;
  withhold_private_figures(shipped, known_before);
  write_records(staging.path(), candidate, shipped);
  publish(own, staging, destination, result);
  return result;
}

}  // namespace opsmith::flow
