#include "ascend/target/model_run.h"

#include <nlohmann/json.hpp>
#include <set>

#include "ascend/target/ascend_target.h"
#include "ascend/target/operator.h"
#include "ascend/target/projects.h"
#include "base/json.h"
#include "base/text.h"
#include "graph/analysis/shapes.h"
#include "graph/run.h"
#include "graph/surgery/retype.h"

namespace opsmith::ascend {
namespace {

std::set<std::string> node_types(const HostOperators& operators) {
  std::set<std::string> types;
  for (const auto& entry : operators) types.insert(entry.first);
  return types;
}

void require_declared_types(const graph::Model& model, const graph::Node& node, const HostOperator& op,
                            const std::vector<Tensor>& outputs) {
  std::vector<std::string> actual;
  std::vector<std::string> declared;
  for (const Tensor& output : outputs) actual.push_back(to_text(output.type));
  for (const std::string& name : node.outputs)
    declared.push_back(to_text(graph::require_static_type(model, name)));
  if (actual == declared) return;
  throw CheckError({.rule = "REL009",
                    .where = display_path(op.folder / "op_host"),
                    .what = sformat("for {}, the operator infers {}, and the model has {}",
                                    graph::describe(node), join(actual), join(declared)),
                    .fix = "correct its shape or type inference"});
}

HostOperators shipped_operators(const Context& context, const fs::path& release) {
  HostOperators operators;
  for (const auto& [op_type, files] : read_manifest(context, release, release).sources) {
    FileSet sources;
    for (const std::string& name : files) sources[name] = read_text(release / kCannFolder / name);
    operators.emplace(op_type, load_on_host(sources, release / kCannFolder, context.cache()));
  }
  return operators;
}

}  // namespace

graph::Model shipping_form(const graph::Model& model, const HostOperators& operators) {
  return graph::with_domain(model, node_types(operators), "");
}

ModelResult run_on_host_model(const Context& context, const graph::Model& model,
                              const HostOperators& operators, const TensorMap& inputs, const HostRun& run) {
  // Only outside ONNX's own domain do a node's attributes give its types.
  const graph::Model typed = graph::with_domain(model, node_types(operators), "ascend");
  ModelResult result;
  const auto run_node = [&](const graph::Node& node, std::vector<Tensor> operands) {
    const HostOperator& op = operators.at(node.op_type);
    const bool is_halved = run.halved.contains(node.outputs.front());
    for (Tensor& operand : operands) {
      if (is_halved && operand.type.dtype == DType::Float32) operand = cast(operand, DType::Float16);
    }
    const std::vector<Call> calls{{std::move(operands), call_attributes(node.attributes)}};
    CallResult done =
        std::move(run_on_host(op, calls, context.cache(), {.time_limit = context.sim.time_limit}).front());
    if (!done.outputs) throw CheckError(done.diagnostics);
    merge_first_of_each_rule(result.diagnostics, done.diagnostics);
    for (std::size_t place = 0; is_halved && place < std::min(done.outputs->size(), node.outputs.size());
         ++place) {
      Tensor& output = (*done.outputs)[place];
      output = cast(output, graph::require_static_type(typed, node.outputs[place]).dtype);
    }
    require_declared_types(typed, node, op, *done.outputs);
    if (run.watch) run.watch(node, calls.front().inputs, *done.outputs);
    return std::move(*done.outputs);
  };
  try {
    result.tensors = graph::run_in_parts(typed, inputs, node_types(operators), run_node,
                                         {run.taps.begin(), run.taps.end()});
  } catch (const CheckError& error) {
    merge_into(result.diagnostics, error.diagnostics());
  }
  return result;
}

bool AscendTarget::owns_model(const fs::path& file) const {
  const fs::path folder = fs::absolute(file).parent_path();
  if (file.filename() != "model.onnx" || !fs::exists(folder / "manifest.json")) return false;
  const nlohmann::json manifest = try_parse_json(read_file(folder / "manifest.json"));
  return manifest.is_object() && manifest.contains("cann");
}

std::optional<TensorMap> AscendTarget::run(const Context& context, const OpenModel& opened,
                                           const TensorMap& inputs, report::ModelRun& run) const {
  if (!owns_model(opened.file) || context.runner.kind != report::Runner::Sim) {
    throw InputError(
        {.rule = "USE001",
         .where = display_path(opened.file),
         .what = "for Ascend, only a release's model.onnx can be run, and only on the host model",
         .fix = "give the model that `release --target ascend` wrote, and no --runner"});
  }
  run.device = "the host model of " + describe(Platform{});
  const auto list_node = [&](const graph::Node& node, const std::vector<Tensor>& operands,
                             const std::vector<Tensor>& results) {
    report::CustomNodeSummary summary{
        .type = node.op_type, .output = node.outputs.front(), .output_type = results.front().type};
    for (const Tensor& operand : operands) summary.input_types.push_back(operand.type);
    run.nodes.push_back(summary);
  };
  ModelResult result =
      run_on_host_model(context, opened.model, shipped_operators(context, opened.file.parent_path()), inputs,
                        {.watch = list_node});
  merge_into(run.diagnostics, result.diagnostics);
  return std::move(result.tensors);
}

}  // namespace opsmith::ascend
