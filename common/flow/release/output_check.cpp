#include "flow/release/output_check.h"

#include <algorithm>
#include <cmath>
#include <ranges>
#include <set>

#include "base/text.h"
#include "flow/release/first_loss.h"
#include "golden/unquantized.h"
#include "graph/analysis/shapes.h"
#include "graph/analysis/sources.h"
#include "graph/op_traits.h"
#include "reference/model/decisions.h"
#include "reference/model/outputs.h"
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

/// Whether these are 8-bit quantised values of an activation that an operator gets as a 16-bit float. That
/// rounding alone moves some by one, so those count as equal.
bool has_rounded_codes(const Candidate& candidate, const std::string& output) {
  const graph::Model& model = candidate.opened.model;
  if (size_of(graph::value_info(model, output).dtype.value_or(DType::Float32)) != 1) return false;
  std::optional<graph::NodeIndex> last = model.producer(output);
  while (last && graph::rearranges(model.nodes()[*last]))
    last = model.producer(model.nodes()[*last].inputs.front());
  if (!last || !graph::quantizes_floats(model.nodes()[*last])) return false;

  const std::set<std::string> sources = graph::with_sources(model, {output});
  return std::ranges::any_of(rounded_activations(candidate),
                             [&](const std::string& name) { return sources.contains(name); });
}

const TensorMap& unquantized_on(const Candidate& candidate, const InputSet& set) {
  std::optional<TensorMap>& known = candidate.evidence.sets[set.name].unquantized;
  if (known) return *known;
  const graph::Model& original = candidate.opened.model;
  const std::optional<graph::Model> model = golden::without_activation_rounding(original);
  return known.emplace(
      model ? candidate.deployment.evaluate(*model, set.tensors, reference::deciding_tensors(original))
            : TensorMap{});
}

report::OutputMatch match_of(const Candidate& candidate, const InputSet& set, const std::string& output,
                             const Tensor& actual, reference::Codes codes, double least_similarity) {
  const auto against = [&](const Tensor& tensor, const TensorMap& truth) {
    return reference::output_similarity(candidate.opened.model, output, tensor, truth, codes,
                                        candidate.deployment.split_chains());
  };
  const TensorMap& original = candidate.original_on(set);
  report::OutputMatch match{output, against(actual, original)};

  if (match.similarity.value < least_similarity && is_float(actual.type.dtype) &&
      element_count(actual.type.shape) < reference::kFewestToMeasure && match.similarity.measure.empty()) {
    std::vector<Tensor> on_all_sets;
    for (const InputSet& each : candidate.sets) on_all_sets.push_back(candidate.original_on(each).at(output));
    match.similarity = reference::similarity_of_few(actual, original.at(output), on_all_sets);
  }
  match.passed = match.similarity.value >= least_similarity;
  // Any rounding gives a quantised model fresh quantisation noise, which is no worse than the original's own.
  if (match.passed || unquantized_on(candidate, set).empty()) return match;
  const TensorMap& unquantized = unquantized_on(candidate, set);
  const reference::Similarity release = against(actual, unquantized);
  const reference::Similarity own = against(original.at(output), unquantized);
  match.yardstick.emplace(release.value, own.value);
  match.passed = reference::is_about_as_close(release, own, least_similarity);
  return match;
}

report::OutputMatch match_in_float32(const Candidate& candidate, const InputSet& set,
                                     const std::string& output, const TensorMap& tensors,
                                     double least_similarity) {
  using enum reference::Codes;
  return match_of(candidate, set, output, tensors.at(output),
                  has_rounded_codes(candidate, output) ? WithinOne : Equal, least_similarity);
}

std::string shortfall(const report::OutputMatch& match, const InputSet& set,
                      const report::Accuracy& accuracy) {
  const reference::Similarity& similarity = match.similarity;
  return sformat("on {}, output {} has a similarity of {:.6f} to the original's{} and needs {}", set.name,
                 quote(match.name), similarity.value,
                 similarity.measure.empty() ? "" : sformat(", in {},", similarity.measure),
                 accuracy.least_similarity);
}

bool is_random(const Candidate& candidate, const InputSet& set, const std::string& output,
               double least_similarity) {
  std::optional<TensorMap>& repeated = candidate.evidence.sets[set.name].repeated;
  if (!repeated)
    repeated =
        candidate.deployment.evaluate_in_child(candidate.comparable(candidate.opened.model), set.tensors);
  const Tensor& first = candidate.original_on(set).at(output);
  if (!repeated || repeated->at(output) == first) return false;
  return reference::similarity(repeated->at(output), first).value < least_similarity;
}

/// The first operator with which `output` drifts too far from the original's.
const Operator& culprit(const Candidate& candidate, const InputSet& set, const std::string& output,
                        double least_similarity) {
  auto& stitched = candidate.evidence.sets[set.name].stitched;
  std::vector<std::string> names;
  for (const StitchStep& step : std::span(candidate.steps).first(candidate.steps.size() - 1)) {
    names.push_back(step.op.name);
    if (!stitched.contains(names))
      stitched.emplace(names,
                       candidate.deployment.evaluate(candidate.comparable(step.after), set.tensors, {}));
    if (!match_in_float32(candidate, set, output, stitched.at(names), least_similarity).passed)
      return step.op;
  }
  return candidate.steps.back().op;
}

Diagnostic drift_in_float32(const Candidate& candidate, const InputSet& set, const report::OutputMatch& match,
                            const report::Accuracy& accuracy) {
  if (candidate.steps.empty() || is_random(candidate, set, match.name, accuracy.least_similarity)) {
    return {.rule = "REL006",
            .where = candidate.opened.model.origin(),
            .what = sformat("two runs of the original give different values for output {}, so the stitched "
                            "model cannot be compared with it",
                            quote(match.name)),
            .fix =
                "give inputs that turn its randomness off, such as noise scales of 0, with --input-dir or "
                "`inputs` in release.yaml"};
  }
  const Operator& op = culprit(candidate, set, match.name, accuracy.least_similarity);
  const std::optional<reference::OrtDifference> known = reference::ort_difference(op.spec);
  return {
      .rule = "REL003",
      .where = display_path(op.folder),
      .what = sformat("{}; it first falls short once {} is stitched in{}", shortfall(match, set, accuracy),
                      op.name, known ? ": " + known->why : ""),
      .fix = known ? known->fix
                   : sformat("the model magnifies rounding there: take {} out of release.yaml or name fewer "
                             "instances, or, if the loss is acceptable, lower `cosine`",
                             op.name),
      .culprit = op.type()};
}

/// NaNs count as equal, so that any release would match such an original.
std::optional<Diagnostic> nothing_to_compare(const Candidate& candidate, const InputSet& set) {
  const auto is_all_nan = [&](const std::string& output) {
    const std::vector<double> values = to_doubles(candidate.original_on(set).at(output));
    return std::ranges::all_of(values, [](double value) { return std::isnan(value); }) && !values.empty();
  };
  if (!std::ranges::all_of(candidate.opened.model.outputs(), is_all_nan)) return std::nullopt;
  return Diagnostic{
      .rule = "REL017",
      .where = candidate.opened.model.origin(),
      .what = sformat("on {}, the original gives nothing but NaN, so no release can be judged against it",
                      set.name),
      .fix =
          "give inputs on which it works, with --input-dir; a quantised model may need its masks and norms "
          "left in floats"};
}

Diagnostic loss_as_deployed(const Candidate& candidate, const std::string& what) {
  return {
      .rule = "REL013",
      .where = candidate.opened.model.origin(),
      .what = "as deployed (emulated), " + what,
      .fix = sformat(
          "rescale or centre the values there, move that part out of the model, or keep it inside one "
          "operator with the nodes that read it; if the loss is acceptable, lower `cosine`{}",
          candidate.opened.inputs ? "" : ". Real inputs (--input-dir) may lose less than generated ones")};
}

}  // namespace

void compare_in_float32(const Candidate& candidate, const InputSet& set, const TensorMap& tensors,
                        report::Release& result) {
  report::Accuracy& accuracy = result.in_float32;
  if (const std::optional<Diagnostic> refusal = nothing_to_compare(candidate, set))
    result.diagnostics.push_back(*refusal);
  for (const std::string& output : candidate.opened.model.outputs()) {
    candidate.evidence.sets[set.name].released[output] = tensors.at(output);
    const report::OutputMatch match =
        match_in_float32(candidate, set, output, tensors, accuracy.least_similarity);
    accuracy.add(match);
    if (!match.passed && result.ok())
      result.diagnostics.push_back(drift_in_float32(candidate, set, match, accuracy));
  }
}

void compare_on_runner(const Candidate& candidate, const InputSet& set, const TensorMap& tensors,
                       report::Release& result) {
  for (report::OutputMatch& output : result.in_float32.outputs) {
    const double simulated = output.similarity.value;
    output = match_in_float32(candidate, set, output.name, tensors, result.in_float32.least_similarity);
    if (output.passed) continue;
    const double emulated =
        std::ranges::find(result.as_deployed.outputs, output.name, &report::OutputMatch::name)
            ->similarity.value;
    result.diagnostics.push_back(
        {.rule = "VAI012",
         .where = candidate.opened.model.origin(),
         .what =
             sformat("on {} and {}; on the simulator it has {:.6f}, and {:.6f} as deployed",
                     describe(result.ran_on), shortfall(output, set, result.in_float32), simulated, emulated),
         .fix = "there the model's other nodes run in bf16 too: if the figure as deployed explains the loss, "
                "lower `cosine`"});
  }
}

void compare_as_deployed(const Candidate& candidate, const InputSet& set, report::Release& result) {
  ModelResult run;
  try {
    run = candidate.deployment.run_as_deployed(set.tensors, {});
  } catch (const InputError& error) {
    // The same inputs ran in float32, so they are not at fault: a rounded index may be.
    if (error.diagnostics().front().rule != "RUN002") throw;
    run.diagnostics = {
        loss_as_deployed(candidate, sformat("on {}, {}", set.name, error.diagnostics().front().what))};
  }
  if (!run.tensors) {
    if (result.ok()) merge_into(result.diagnostics, run.diagnostics);
    return;
  }
  report::Accuracy& accuracy = result.as_deployed;
  for (const std::string& output : candidate.opened.model.outputs()) {
    const report::OutputMatch match = match_of(candidate, set, output, run.tensors->at(output),
                                               reference::Codes::AsNumbers, accuracy.least_similarity);
    accuracy.add(match);
    if (match.passed || !result.ok()) continue;
    const std::string origin = first_loss(candidate, set, output, accuracy.least_similarity);
    const graph::Model& original = candidate.opened.model;
    const std::optional<graph::NodeIndex> node = original.producer(origin);
    result.diagnostics.push_back(loss_as_deployed(
        candidate,
        sformat("{}; the loss begins at the tensor {}{}", shortfall(match, set, accuracy), quote(origin),
                node ? sformat(", the result of {}", graph::describe(original.nodes()[*node])) : "")));
  }
}

}  // namespace opsmith::flow
