#include "flow/release/verdict.h"

#include <algorithm>

#include "base/text.h"
#include "target/judge.h"
#include "aie/target/estimate/measured.h"
#include "aie/target/run/runner.h"

namespace opsmith::flow {
namespace {

/// The tensors at the edges of all instances, but for constants, which stitching may have folded away.
std::vector<std::string> boundary_tensors(const std::vector<StitchStep>& steps) {
  std::vector<std::string> tensors;
  for (const StitchStep& step : steps) {
    for (const graph::Match& match : step.matches) {
      std::ranges::copy_if(match.inputs, std::back_inserter(tensors),
                           [&](const std::string& input) { return !graph::is_constant(step.before, input); });
      tensors.insert(tensors.end(), match.outputs.begin(), match.outputs.end());
    }
  }
  return tensors;
}

/// The custom node behind an instance's output, looking past the nodes of its adapter.
const BuiltNode& node_behind(const BuiltModel& built, const std::string& output) {
  for (std::vector<std::string> pending{output};; pending.erase(pending.begin())) {
    const std::optional<graph::NodeIndex> producer = built.model.producer(pending.at(0));
    if (!producer) continue;
    const auto found = std::ranges::lower_bound(built.nodes, *producer, {},
                                                [](const BuiltNode& node) { return node.node.index; });
    if (found != built.nodes.end() && found->node.index == *producer) return *found;
    const std::vector<std::string>& inputs = built.model.nodes()[*producer].inputs;
    pending.insert(pending.end(), inputs.begin(), inputs.end());
  }
}

Diagnostics judge_instances(const StitchStep& step, const BuiltModel& built, const TensorMap& tensors,
                            report::ReleasedOperator& released) {
  const reference::Oracle oracle(step.op.spec, step.op.config.dtypes.front());
  std::vector<report::CaseResult> all;
  for (std::size_t index = 0; index < step.matches.size(); ++index) {
    const graph::Match& match = step.matches[index];
    Sample sample{.name = match.outputs.front(), .node = &node_behind(built, match.outputs.front())};
    for (const std::string& input : match.inputs) {
      sample.inputs.push_back(tensors.contains(input) ? tensors.at(input)
                                                      : graph::constant_value(step.before, input).value());
    }
    for (const std::string& output : match.outputs) sample.outputs.push_back(tensors.at(output));
    const auto& results = released.instances[index].results =
        judge(oracle, step.op, released.validation.tolerance, sample);
    all.insert(all.end(), results.begin(), results.end());
  }
  return gate_failures(all, step.op);
}

/// The model with exact nodes for the products that the candidate takes from ONNX Runtime, whose faults are
/// not to be matched. Those that it leaves have the same faults on both sides.
graph::Model comparable(const graph::Model& model, const Candidate& candidate) {
  return golden::with_exact_products(model, candidate.evidence.spared);
}

OutputCheck output_check(const Context& context, const Candidate& candidate) {
  const auto repeat = [&] { return original_outputs_again(context, candidate, candidate.inputs); };
  const auto evaluate_step = [&](const graph::Model& model) {
    return evaluate(context, comparable(model, candidate), candidate.build.operators,
                    candidate.opened.target.device, candidate.inputs);
  };
  return {candidate.opened, candidate.steps, candidate.evidence, repeat, evaluate_step};
}

/// For the outputs of the vendor's runner, after the simulator's have passed.
void compare_again(const Candidate& candidate, const TensorMap& tensors, report::Release& result) {
  for (report::OutputMatch& output : result.outputs) {
    const double simulated = output.similarity;
    output.similarity = reference::similarity(
        tensors.at(output.name), candidate.evidence.original.value().at(output.name), output.rounded_codes);
    output.passed = output.similarity >= result.least_similarity;
    if (output.passed) continue;
    result.diagnostics.push_back(
        {.rule = "VAI012",
         .where = candidate.opened.model.origin(),
         .what = sformat("on {}, output {} has a similarity of {:.6f} to the original's and needs {}; on the "
                         "simulator it has {:.6f}",
                         describe(result.ran_on), quote(output.name), output.similarity,
                         result.least_similarity, simulated),
         .fix = "there the model's other nodes run in bf16 too: see with `opsmith run` and `compare` whether "
                "the "
                "original loses as much, and if so lower `cosine`"});
  }
}

}  // namespace

std::optional<TensorMap> outputs_in_worker(const Context& context, const graph::Model& model,
                                           const OperatorFiles& operators, const aie::Device& device,
                                           const TensorMap& inputs) {
  const Build build = build_models(context, {model}, operators, device, {aie::Flavor::Fast});
  return simulate(context, build, aie::Flavor::Fast, {{0, inputs}}).front().tensors;
}

TensorMap original_outputs(const Context& context, const Candidate& candidate, const TensorMap& inputs) {
  return evaluate(context, comparable(candidate.opened.model, candidate), candidate.build.operators,
                  candidate.opened.target.device, inputs);
}

std::optional<TensorMap> original_outputs_again(const Context& context, const Candidate& candidate,
                                                const TensorMap& inputs) {
  return outputs_in_worker(context, comparable(candidate.opened.model, candidate), candidate.build.operators,
                           candidate.opened.target.device, inputs);
}

void verify(const Context& context, const Candidate& candidate, report::Release& result) {
  const OpenModel& opened = candidate.opened;
  const std::vector<Trial> trials{{.inputs = candidate.inputs, .taps = boundary_tensors(candidate.steps)}};
  std::vector<TrialResult> runs;
  runs.push_back(simulate_release(context, candidate.build, candidate.folder, trials.front()));
  const TrialResult& run = runs.front();
  merge_first_of_each_rule(result.diagnostics, run.diagnostics);
  if (!run.tensors) return;
  for (std::size_t index = 0; index < candidate.steps.size(); ++index) {
    merge_into(result.diagnostics, judge_instances(candidate.steps[index], candidate.build.models.front(),
                                                   *run.tensors, result.operators[index]));
  }

  const golden::NodesByOutputs spared = golden::faulty_products(candidate.steps.back().after);
  if (spared != candidate.evidence.spared) candidate.evidence = {.spared = spared};
  std::optional<TensorMap>& original = candidate.evidence.original;
  if (!original) original = original_outputs(context, candidate, candidate.inputs);
  compare_outputs(output_check(context, candidate), *run.tensors, result);
  if (!result.ok() || context.runner.kind == report::Runner::Sim) return;

  // The vendor's compiler gets the model as it ships: with taps it would be another one.
  repeat_on_runner(for_model(context, opened), candidate.build, trials, runs);
  merge_first_of_each_rule(result.diagnostics, run.diagnostics);
  result.ran_on = run.ran_on;
  result.measured = run.measured;
  if (result.measured)
    estimate_beside(context, candidate.build, opened.target.device, candidate.inputs, *result.measured);
  if (run.tensors) compare_again(candidate, *run.tensors, result);
}

}  // namespace opsmith::flow
