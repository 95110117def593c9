#include "aie/target/run/model_run.h"

#include <algorithm>

#include "base/npy.h"
#include "base/text.h"
#include "ascend/target/model_run.h"
#include "aie/target/estimate/measured.h"
#include "target/model.h"
#include "target/own_output.h"
#include "aie/target/run/runner.h"
#include "aie/target/run/vitis_job.h"
#include "graph/run.h"

namespace opsmith::flow {
namespace {

/// Gives the dimensions that are still free the extents that `inputs` have.
graph::Model fitted_to(const graph::Model& model, const TensorMap& inputs) {
  graph::Dims dims;
  for (const std::string& input : model.inputs()) {
    const auto dimensions =
        graph::value_info(model, input).dimensions.value_or(std::vector<graph::Dimension>{});
    for (std::size_t axis = 0; axis < dimensions.size(); ++axis) {
      if (dimensions[axis].extent) continue;
      const std::string& symbol = dimensions[axis].symbol;
      dims[symbol.empty() ? sformat("{}:{}", input, axis) : symbol] = inputs.at(input).type.shape.at(axis);
    }
  }
  return graph::fix_dimensions(model, dims);
}

report::CustomNodeSummary summary_of(const BuiltNode& built) {
  report::CustomNodeSummary summary{.type = graph::qualified_type(built.node.node),
                                    .output = built.node.node.outputs.front(),
                                    .input_types = built.node.input_types,
                                    .output_type = built.node.output_type};
  if (built.programs.empty()) return summary;
  const std::vector<aie::Stamp>& stamps = built.programs.begin()->second.plan.stamps;
  summary.stamps = std::ssize(stamps);
  summary.phases = std::ssize(stamps.front().phases);
  for (const aie::Phase& phase : stamps.front().phases) summary.calls += phase.kernel.calls;
  return summary;
}

Diagnostics unused_operators(const Target& target, const std::vector<report::CustomNodeSummary>& nodes) {
  Diagnostics diagnostics;
  for (const auto& [type, yaml] : target.config.custom_ops) {
    if (std::ranges::count(nodes, type, &report::CustomNodeSummary::type) > 0) continue;
    diagnostics.push_back(
        {.rule = "CHK002",
         .severity = Severity::Warning,
         .where = display_path(target.config.path),
         .what = sformat("no node of the model uses {}, so it was not checked", quote(type)),
         .fix = "make the key equal the node's domain.op_type, or check the model that has the node"});
  }
  return diagnostics;
}

/// The vendor's tools may know an intrinsic or an operator that we lack, so a model that cannot be built here
/// still goes to them. Each custom operator takes the files beside its YAML.
TrialResult run_unsimulated(const Context& context, const OpenModel& opened, const graph::Model& model,
                            const TensorMap& inputs, Diagnostics obstacles) {
  Build build{.operators = opened.target.config.custom_ops, .models = {{.model = model}}};
  for (const auto& [type, yaml] : build.operators) {
    for (const fs::directory_entry& entry : fs::directory_iterator(yaml.parent_path())) {
      if (entry.is_regular_file()) build.bundles[type][entry.path().filename()] = read_file(entry.path());
    }
  }
  TrialResult result = run_with_vendor(context, build, {model, "the model", inputs, /*timed=*/true});
  for (Diagnostic& obstacle : obstacles) obstacle.severity = Severity::Warning;
  merge_into(result.diagnostics, obstacles);
  return result;
}

TrialResult build_and_run(const Context& context, const OpenModel& opened, const TensorMap& inputs,
                          report::ModelRun& run) {
  const graph::Model model = fitted_to(opened.model, inputs);
  const aie::Flavor flavor = main_flavor(context.sim);
  const bool has_vendor = context.runner.kind != report::Runner::Sim;
  Build build;
  try {
    build = build_models(context, {model}, opened.target.config.custom_ops, opened.target.device, {flavor});
    if (has_vendor && build.models.front().nodes.empty()) static_cast<void>(graph::open_session(model));
  } catch (const CheckError& error) {
    if (!has_vendor) throw;
    return run_unsimulated(context, opened, model, inputs, error.diagnostics());
  } catch (const ort::Failure& error) {
    if (!has_vendor) throw;
    return run_unsimulated(context, opened, model, inputs, error.diagnostics());
  }

  run.diagnostics = diagnostics_of(build);
  for (const BuiltNode& node : build.models.front().nodes) run.nodes.push_back(summary_of(node));
  merge_into(run.diagnostics, unused_operators(opened.target, run.nodes));
  if (!run.ok()) return {};
  run.memory_checked = flavor == aie::Flavor::Memcheck;
  TrialResult result = std::move(run_trials(context, build, flavor, {{0, inputs}}).front());
  if (result.measured) estimate_beside(context, build, opened.target.device, inputs, *result.measured);
  return result;
}

}  // namespace

report::ModelRun run_model(const Context& context, const RunRequest& request) {
  const OpenModel opened = open_model(context, request.model);
  const OwnOutput output{request.outputs.value_or("") / "outputs.npz", files_read(opened, request.inputs),
                         "--output-dir"};
  if (request.outputs) require_own_output(context, output);
  const TensorMap inputs = model_inputs(opened, request.inputs);
  report::ModelRun run{.model = display_path(opened.file), .device = describe(opened.target.device)};
  const TrialResult result = context.target == Vendor::Ascend || is_in_ascend_release(opened.file)
                                 ? run_ascend_release(context, opened, inputs, run)
                                 : build_and_run(for_model(context, opened), opened, inputs, run);
  merge_into(run.diagnostics, result.diagnostics);
  run.ran_on = result.ran_on;
  run.measured = result.measured;
  if (result.tensors && request.outputs) {
    const TempFolder staging(*request.outputs);
    write_npz(staging / "outputs.npz", *result.tensors);
    publish_file(context, output, staging / "outputs.npz");
    run.outputs = output.path;
  }
  if (request.results != nullptr) *request.results = result.tensors;
  return run;
}

}  // namespace opsmith::flow
