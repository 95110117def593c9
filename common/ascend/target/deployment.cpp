#include "ascend/target/deployment.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "ascend/emit/names.h"
#include "base/text.h"
#include "ascend/target/model_run.h"
#include "ascend/target/operator.h"
#include "ascend/target/projects.h"
#include "target/judge.h"
#include "flow/release/records.h"
#include "flow/release/recorded_case.h"
#include "flow/release/release_folder.h"
#include "flow/release/release_steps.h"
#include "graph/io/io.h"
#include "graph/run.h"

namespace opsmith::flow {
namespace {

/// An Ascend release that is written but not yet in place.
struct AscendCandidate {
  const OpenModel& opened;
  const std::vector<StitchStep>& steps;
  const HostOperators& operators;
  const TensorMap& inputs;
  fs::path model_file;
};

void refuse_aie_options(const Context& context, const ReleaseOptions& options) {
  if (!options.rename_instances && context.runner.kind == report::Runner::Sim) return;
  throw InputError({.rule = "USE001",
                    .where = options.rename_instances ? "--rename-instances" : "--runner",
                    .what = "this is for the AIE target",
                    .fix = "leave it out of an Ascend release"});
}

/// What may keep CANN's converter from taking the model.
Diagnostics converter_warnings(const graph::Model& shipped, const OpenModel& opened,
                               const ascend::CannOptions& cann) {
  Diagnostics warnings;
  const auto warn = [&](const std::string& what, const std::string& fix) {
    warnings.push_back({"REL008", Severity::Warning, opened.model.origin(), what, fix});
  };
  if (shipped.opset() < ascend::kFirstPluginOpset || shipped.opset() > ascend::kLastPluginOpset) {
    warn(sformat("the model has opset {}, and ONNX plugins are documented for {} to {}", shipped.opset(),
                 ascend::kFirstPluginOpset, ascend::kLastPluginOpset),
         "the plugins name this opset too; if your CANN refuses it, export the model with a documented one");
  }
  const auto foreign =
      std::ranges::find_if(shipped.nodes(), [](const graph::Node& node) { return !node.domain.empty(); });
  if (foreign != shipped.nodes().end()) {
    warn(sformat("{} is in the domain {}, and CANN's parser takes only one", graph::describe(*foreign),
                 quote(foreign->domain)),
         "export the model with ONNX's own operators only");
  }
  if (cann.type != "RUN")
    warn(sformat("a {} library deploys no ONNX plugin", cann.type),
         "to convert model.onnx, build the project as RUN");
  return warnings;
}

/// Each instance through the gate, on the tensors that it gets in the stitched model.
std::optional<TensorMap> run_and_judge(const Context& context, const AscendCandidate& candidate,
                                       report::Release& result) {
  const auto judge_node = [&](const graph::Node& node, const std::vector<Tensor>& inputs,
                              const std::vector<Tensor>& outputs) {
    for (std::size_t index = 0; index < candidate.steps.size(); ++index) {
      const StitchStep& step = candidate.steps[index];
      const auto match = std::ranges::find(step.matches, node.outputs, &graph::Match::outputs);
      if (match == step.matches.end()) continue;
      report::ReleasedOperator& released = result.operators[index];
      auto& results = released.instances[match - step.matches.begin()].results =
          judge(reference::Oracle(step.op.spec, DType::Float32), step.op, released.validation.tolerance,
                {.name = node.outputs.front(), .inputs = inputs, .outputs = outputs});
      for (report::CaseResult& each : results) each.dtype = ascend_dtypes(step.op.spec).back();
    }
  };
  TrialResult run = run_on_host_model(context, graph::load_model(candidate.model_file), candidate.operators,
                                      candidate.inputs, judge_node);
  merge_first_of_each_rule(result.diagnostics, run.diagnostics);
  for (std::size_t index = 0; index < candidate.steps.size(); ++index)
    merge_into(result.diagnostics,
               gate_failures(instance_results(result.operators[index]), candidate.steps[index].op));
  return std::move(run.tensors);
}

/// Returns the original's outputs, if it got that far.
TensorMap verify_on_host(const Context& context, const AscendCandidate& candidate, report::Release& result) {
  const std::optional<TensorMap> outputs = run_and_judge(context, candidate, result);
  if (!outputs) return {};
  const OpenModel& opened = candidate.opened;
  const auto repeat = [&] {
    return outputs_in_worker(context, opened.model, {}, opened.target.device, candidate.inputs);
  };
  const auto evaluate_step = [&](const graph::Model& model) {
    TrialResult run = run_on_host_model(context, model, candidate.operators, candidate.inputs);
    if (!run.tensors) throw CheckError(run.diagnostics);
    return std::move(*run.tensors);
  };
  Evidence evidence{.original = graph::run(opened.model, candidate.inputs)};
  compare_outputs({opened, candidate.steps, evidence, repeat, evaluate_step}, *outputs, result);
  return std::move(evidence.original).value();
}

CaseRuns host_case_runs(const Context& context, const AscendCandidate& candidate) {
  const OpenModel& opened = candidate.opened;
  return {[&](const TensorMap& inputs) { return graph::run(opened.model, inputs); },
          [&](const TensorMap& inputs) {
            return outputs_in_worker(context, opened.model, {}, opened.target.device, inputs);
          },
          [&](const TensorMap& inputs) {
            return run_on_host_model(context, graph::load_model(candidate.model_file), candidate.operators,
                                     inputs)
                .tensors;
          }};
}

nlohmann::json ascend_manifest(const AscendCandidate& candidate, const ascend::CannOptions& cann,
                               const report::Release& result) {
  nlohmann::json manifest = manifest_of(candidate.opened, result);
  manifest["target"] = "ascend";
  manifest["cann"] = {
      {"type", cann.type}, {"vendor_name", cann.vendor_name}, {"compute_unit", cann.compute_unit}};
  for (std::size_t index = 0; index < candidate.steps.size(); ++index) {
    const std::string op_type = ascend::op_type_of(candidate.steps[index].op.name);
    describe_in_manifest(manifest["operators"][index], op_type, candidate.operators.at(op_type));
  }
  return manifest;
}

}  // namespace

report::AscendRelease release_for_ascend(const Context& context, const OpenModel& opened,
                                         const ReleaseOptions& options, const ascend::CannOptions& cann) {
  refuse_aie_options(context, options);
  graph::require_fixed_dimensions(opened.model);
  const Destination destination = usable_destination(context, opened, options);
  const std::vector<StitchStep> steps = stitch_operators(context, opened, options);
  const TensorMap inputs = model_inputs(opened, options.inputs);

  report::AscendRelease result;
  result.model = opened.folder.name;
  result.device = describe(ascend::Platform{});
  result.least_similarity = options.least_similarity.value_or(opened.folder.config.cosine);
  result.diagnostics = require_current_kernels(context, steps);
  for (const StitchStep& step : steps) {
    result.operators.push_back(
        released_operator(step, validate_for_ascend(context, step.op, {.with_models = false})));
    merge_into(result.diagnostics, result.operators.back().validation.diagnostics);
  }
  if (!result.ok()) return result;

  context.progress(sformat("Stitching {} and comparing it with the original", result.model));
  std::vector<Operator> operators;
  HostOperators hosted;
  for (const StitchStep& step : steps) {
    operators.push_back(step.op);
    hosted.emplace(ascend::op_type_of(step.op.name), load_ascend_operator(context, step.op));
  }
  const graph::Model shipped = shipping_form(steps.back().after, hosted);
  const Projects projects = make_projects(context, operators, cann, shipped.opset());
  merge_into(result.diagnostics, projects.diagnostics);
  merge_into(result.diagnostics, converter_warnings(shipped, opened, cann));
  result.contents = projects.summary;
  result.contents.emplace_back(
      "model.onnx is the stitched model, for CANN's converter once the package is installed.");

  TempFolder staging(destination.folder.parent_path());
  const AscendCandidate candidate{opened, steps, hosted, inputs, staging / "model.onnx"};
  graph::save_model(shipped, candidate.model_file);
  const Diagnostics known_before = result.diagnostics;
  const TensorMap expected = verify_on_host(context, candidate, result);
  if (!result.ok()) return result;
  write_files(staging.path(), projects.files);
  record_case(staging.path(), opened, options, {inputs, expected}, host_case_runs(context, candidate),
              result);
  report::AscendRelease public_result = result;
  withhold_private_figures(public_result, known_before);
  write_records(staging.path(), release_page(public_result), public_result,
                ascend_manifest(candidate, cann, public_result));
  publish(context, staging, destination, result);
  return result;
}

}  // namespace opsmith::flow
