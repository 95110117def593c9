#include "flow/output_check.h"

#include "base/text.h"

namespace opsmith::flow {
namespace {

bool is_random(const OutputCheck& check, const std::string& output, double least_similarity) {
  Evidence& evidence = check.evidence;
  if (!evidence.repeated) evidence.repeated = check.repeat_original();
  const Tensor& first = evidence.original.value().at(output);
  if (!evidence.repeated || evidence.repeated->at(output) == first) return false;
  return reference::similarity(evidence.repeated->at(output), first) < least_similarity;
}

/// The first operator with which `output` drifts too far from the original's.
const Operator& culprit(const OutputCheck& check, const std::string& output, double least_similarity) {
  Evidence& evidence = check.evidence;
  std::vector<std::string> names;
  for (const StitchStep& step : std::span(check.steps).first(check.steps.size() - 1)) {
    names.push_back(step.op.name);
    if (!evidence.stitched.contains(names)) evidence.stitched.emplace(names, check.evaluate(step.after));
    const Tensor& actual = evidence.stitched.at(names).at(output);
    if (reference::similarity(actual, evidence.original.value().at(output)) < least_similarity)
      return step.op;
  }
  return check.steps.back().op;
}

}  // namespace

void compare_outputs(const OutputCheck& check, const TensorMap& tensors, report::Release& result) {
  const OpenModel& opened = check.opened;
  for (const std::string& name : opened.model.outputs()) {
    const double similarity =
        reference::similarity(tensors.at(name), check.evidence.original.value().at(name));
    result.outputs.push_back({name, similarity, similarity >= result.least_similarity});
    if (result.outputs.back().passed || !result.ok()) continue;
    if (is_random(check, name, result.least_similarity)) {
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
    const Operator& op = culprit(check, name, result.least_similarity);
    result.diagnostics.push_back(
        {.rule = "REL003",
         .where = display_path(op.folder),
         .what =
             sformat("output {} has a similarity of {:.6f} to the original's and needs {}; it first falls "
                     "short once {} is stitched in",
                     quote(name), similarity, result.least_similarity, op.name),
         .fix = sformat("the model magnifies rounding there: take {} out of release.yaml or name fewer "
                        "instances, or, if the loss is acceptable, lower `cosine`",
                        op.name)});
  }
}

}  // namespace opsmith::flow
