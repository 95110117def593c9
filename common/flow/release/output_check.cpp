#include "flow/release/verdict.h"

#include <algorithm>
#include <ranges>
#include <set>

#include "base/text.h"
#include "graph/analysis/shapes.h"
#include "graph/analysis/sources.h"
#include "graph/op_traits.h"
#include "reference/ort_differences.h"
#include "target/targets.h"

namespace opsmith::flow {
namespace {

/// The float activations that the operators read, each of which is rounded on its way in.
std::set<std::string> rounded_activations(const Candidate& candidate) {
  std::set<std::string> tensors;
  for (const StitchStep& step : candidate.steps) {
    if (target_of(candidate.context).precision(step.op).floats == DType::Float32) continue;
    for (const graph::Match& match : step.matches) {
      for (std::size_t index = 0; index < match.inputs.size(); ++index) {
        const std::string& input = match.inputs[index];
        if (match.input_types[index].dtype == DType::Float32 && !graph::is_constant(step.before, input))
          tensors.insert(input);
      }
    }
  }
  return tensors;
}

/// See OutputMatch::rounded_codes.
bool has_rounded_codes(const Candidate& candidate, const std::string& output) {
  if (size_of(candidate.evidence.original.value().at(output).type.dtype) != 1) return false;
  const graph::Model& model = candidate.opened.model;
  std::optional<graph::NodeIndex> last = model.producer(output);
  while (last && graph::rearranges(model.nodes()[*last]))
    last = model.producer(model.nodes()[*last].inputs.front());
  if (!last || !graph::quantizes_floats(model.nodes()[*last])) return false;

  const std::set<std::string> sources = graph::with_sources(model, {output});
  return std::ranges::any_of(rounded_activations(candidate),
                             [&](const std::string& name) { return sources.contains(name); });
}

bool is_random(const Candidate& candidate, const std::string& output, double least_similarity) {
  Evidence& evidence = candidate.evidence;
  if (!evidence.repeated)
    evidence.repeated = candidate.deployment.evaluate_in_child(candidate.comparable(candidate.opened.model),
                                                               candidate.inputs);
  const Tensor& first = evidence.original.value().at(output);
  if (!evidence.repeated || evidence.repeated->at(output) == first) return false;
  return reference::similarity(evidence.repeated->at(output), first) < least_similarity;
}

/// The first operator with which `output` drifts too far from the original's.
const Operator& culprit(const Candidate& candidate, const std::string& output, double least_similarity) {
  Evidence& evidence = candidate.evidence;
  std::vector<std::string> names;
  for (const StitchStep& step : std::span(candidate.steps).first(candidate.steps.size() - 1)) {
    names.push_back(step.op.name);
    if (!evidence.stitched.contains(names))
      evidence.stitched.emplace(
          names, candidate.deployment.evaluate(candidate.comparable(step.after), candidate.inputs));
    const Tensor& actual = evidence.stitched.at(names).at(output);
    const Tensor& expected = evidence.original.value().at(output);
    if (reference::similarity(actual, expected, has_rounded_codes(candidate, output)) < least_similarity)
      return step.op;
  }
  return candidate.steps.back().op;
}

}  // namespace

void compare_outputs(const Candidate& candidate, const TensorMap& tensors, report::Release& result) {
  const OpenModel& opened = candidate.opened;
  for (const std::string& name : opened.model.outputs()) {
    const bool rounded_codes = has_rounded_codes(candidate, name);
    const double similarity =
        reference::similarity(tensors.at(name), candidate.evidence.original.value().at(name), rounded_codes);
    result.outputs.push_back({name, similarity, similarity >= result.least_similarity, rounded_codes});
    if (result.outputs.back().passed || !result.ok()) continue;
    if (is_random(candidate, name, result.least_similarity)) {
      result.diagnostics.push_back(
          {.rule = "REL006",
           .where = opened.model.origin(),
           .what = sformat("two runs of the original give different values for output {}, so the stitched "
                           "model cannot be compared with it",
                           quote(name)),
           .fix = "give inputs that turn its randomness off, such as noise scales of 0, with --input-dir or "
                  "`inputs` in release.yaml"});
      continue;
    }
    const Operator& op = culprit(candidate, name, result.least_similarity);
    const std::optional<reference::OrtDifference> known = reference::ort_difference(op.spec);
    result.diagnostics.push_back(
        {.rule = "REL003",
         .where = display_path(op.folder),
         .what = sformat(
             "output {} has a similarity of {:.6f} to the original's and needs {}; it first falls "
             "short once {} is stitched in{}",
             quote(name), similarity, result.least_similarity, op.name, known ? ": " + known->why : ""),
         .fix = known
                    ? known->fix
                    : sformat("the model magnifies rounding there: take {} out of release.yaml or name fewer "
                              "instances, or, if the loss is acceptable, lower `cosine`",
                              op.name),
         .culprit = op.type()});
  }
}

}  // namespace opsmith::flow
