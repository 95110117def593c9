#include "flow/release.h"

#include <map>

#include "base/tar.h"
#include "base/text.h"
#include "flow/package.h"
#include "flow/release_estimates.h"
#include "flow/runner.h"
#include "flow/validate.h"
#include "flow/verify.h"
#include "graph/region.h"
#include "graph/shapes.h"
#include "reference/model_inputs.h"

namespace opsmith::flow {
namespace {

/// With links followed and no final slash, so that it has a parent in which to stage and a name to take.
fs::path real_folder(const fs::path& path) {
  const fs::path real = fs::weakly_canonical(fs::absolute(path));
  return real.has_filename() ? real : real.parent_path();
}

fs::path usable_folder(const Context& context, const OpenModel& opened, const ReleaseOptions& options) {
  fs::path folder =
      real_folder(options.folder.value_or(context.workspace.release_folder(opened.folder.name)));
  if (is_free_or_a_release(folder)) return folder;
  throw InputError({.rule = "REL004",
                    .where = display_path(folder),
                    .what = "this is not an earlier release, and a release replaces its whole folder",
                    .fix = "give --output a new or empty folder"});
}

TensorMap release_inputs(const OpenModel& opened, const ReleaseOptions& options) {
  return options.inputs ? reference::read_inputs(opened.model, *options.inputs) : model_inputs(opened);
}

/// Else the later operator would be told that the model has no such node.
void require_one_operator_per_node(const OpenModel& opened,
                                   const std::vector<project::ReleaseOperator>& entries) {
  std::map<graph::NodeIndex, std::string> owners;
  for (const project::ReleaseOperator& entry : entries) {
    if (entry.nodes.empty()) continue;
    for (const graph::NodeIndex node : graph::find_nodes(opened.model, entry.nodes)) {
      const std::string& owner = owners.try_emplace(node, entry.name).first->second;
      if (owner == entry.name || graph::is_constant(opened.model, opened.model.nodes()[node].outputs.front()))
        continue;
      throw InputError({.rule = "REL007",
                        .where = display_path(opened.folder.release_file()),
                        .what = sformat("{} is listed for both {} and {}",
                                        graph::describe(opened.model.nodes()[node]), owner, entry.name),
                        .fix = "remove one of the two entries, or choose operators with --ops (OPS=)"});
    }
  }
}

std::vector<StitchStep> stitch_operators(const Context& context, const OpenModel& opened,
                                         const ReleaseOptions& options) {
  const std::vector<project::ReleaseOperator> entries =
      options.operators.value_or(opened.folder.config.operators);
  if (entries.empty()) {
    throw InputError(
        {.rule = "REL001",
         .where = display_path(opened.folder.release_file()),
         .what = sformat("no operator is listed for {}", opened.folder.name),
         .fix = sformat("make one: make new-op NAME=<name> MODEL={} NODES=<nodes>", opened.folder.name)});
  }
  require_one_operator_per_node(opened, entries);
  std::vector<StitchStep> steps;
  for (std::size_t index = 0; index < entries.size(); ++index) {
    steps.push_back(stitch_step(context, steps.empty() ? opened.model : steps.back().after,
                                opened.target.device, std::span(entries).subspan(index),
                                options.rename_instances || opened.folder.config.rename_instances));
  }
  return steps;
}

report::ReleasedOperator validated_operator(const Context& context, const StitchStep& step,
                                            const aie::Device& device) {
  // The model's own activations come later, from the stitched model.
  report::ReleasedOperator released{.type = step.op.type(),
                                    .validation = validate(context, step.op, device, {.with_models = false})};
  for (const graph::Match& match : step.matches)
    released.instances.push_back({graph::node_words(step.before, match.nodes)});
  return released;
}

project::Wiring wiring_for(const std::vector<StitchStep>& steps, const aie::Device& device) {
  project::Wiring wiring{.overlay = device.overlay, .tp_size = device.stamps};
  for (const StitchStep& step : steps) {
    for (const std::string& type : step.types)
      wiring.custom_ops[type] = sformat("custom_ops/{0}/{0}.yaml", step.op.name);
  }
  return wiring;
}

}  // namespace

void require_releasable(const Context& context, const OpenModel& opened, const ReleaseOptions& options) {
  static_cast<void>(usable_folder(context, opened, options));
  static_cast<void>(release_inputs(opened, options));
  static_cast<void>(project::wire(opened.target.config, wiring_for({}, opened.target.device)));
}

report::Release release(const Context& context, const OpenModel& opened, const ReleaseOptions& options) {
  const aie::Device& device = opened.target.device;
  graph::require_fixed_dimensions(opened.model);
  const std::vector<StitchStep> steps = stitch_operators(context, opened, options);
  const fs::path folder = usable_folder(context, opened, options);
  const TensorMap inputs = release_inputs(opened, options);
  const project::WiredConfig wired = project::wire(opened.target.config, wiring_for(steps, device));

  report::Release result{.model = opened.folder.name,
                         .device = describe(device),
                         .least_similarity = options.least_similarity.value_or(opened.folder.config.cosine),
                         .config_changes = wired.changes};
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
  TempFolder staging(folder.parent_path());
  write_payload(staging.path(), steps, build, wired);
  verify(context,
         {.opened = opened,
          .steps = steps,
          .build = build,
          .folder = staging.path(),
          .inputs = inputs,
          .evidence = evidence},
         result);
  if (!result.ok()) return result;
  add_estimates(context, opened, steps, build, result);
  write_case(staging.path(), inputs, evidence.original.value());
  write_records(staging.path(), opened, result);
  if (options.archive) {
    result.archive = folder.string() + ".tar.gz";
    write_file(result.archive, pack_tarball(staging.path(), result.model));
  }
  staging.replace(folder);
  result.folder = folder;
  return result;
}

}  // namespace opsmith::flow
