#include "flow/release/verdict.h"

#include <algorithm>

#include "base/text.h"
#include "graph/analysis/shapes.h"
#include "target/judge.h"
#include "target/targets.h"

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

Diagnostics judge_instances(const Candidate& candidate, const StitchStep& step, const TensorMap& tensors,
                            report::ReleasedOperator& released) {
  const Target& target = target_of(candidate.context);
  const Judge judge(step.op, target, target.precision(step.op), released.validation.tolerance);
  Diagnostics found;
  for (std::size_t index = 0; index < step.matches.size(); ++index) {
    const graph::Match& match = step.matches[index];
    Sample sample{.name = match.outputs.front()};
    sample.source = candidate.deployment.source_of(step, match);
    for (const std::string& input : match.inputs) {
      sample.inputs.push_back(tensors.contains(input) ? tensors.at(input)
                                                      : graph::constant_value(step.before, input).value());
    }
    for (const std::string& output : match.outputs) sample.outputs.push_back(tensors.at(output));
    released.instances[index].results = judge.results_of(sample, found);
  }
  merge_into(found, gate_failures(instance_results(released), step.op, target));
  return found;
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

void verify(const Candidate& candidate, report::Release& result) {
  const ModelResult run = candidate.deployment.run(candidate.inputs, boundary_tensors(candidate.steps));
  merge_first_of_each_rule(result.diagnostics, run.diagnostics);
  if (!run.tensors) return;
  for (std::size_t index = 0; index < candidate.steps.size(); ++index) {
    merge_into(result.diagnostics,
               judge_instances(candidate, candidate.steps[index], *run.tensors, result.operators[index]));
  }

  Evidence& evidence = candidate.evidence;
  const golden::NodesByOutputs spared = golden::faulty_products(candidate.steps.back().after);
  if (spared != evidence.spared) evidence = {.spared = spared};
  if (!evidence.original)
    evidence.original =
        candidate.deployment.evaluate(candidate.comparable(candidate.opened.model), candidate.inputs);
  compare_outputs(candidate, *run.tensors, result);
  if (!result.ok() || candidate.context.runner.kind == report::Runner::Sim) return;

  const ModelResult repeated = candidate.deployment.run_on_runner(candidate.inputs);
  merge_first_of_each_rule(result.diagnostics, repeated.diagnostics);
  result.ran_on = repeated.ran_on;
  result.measured = repeated.measured;
  if (repeated.tensors) compare_again(candidate, *repeated.tensors, result);
}

}  // namespace opsmith::flow
