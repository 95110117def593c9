#include "flow/release/records.h"

#include <algorithm>

#include "base/npy.h"
#include "base/write_failure.h"
#include "reference/model_inputs.h"
#include "target/manifest.h"

namespace opsmith::flow {
namespace {

using report::CaseOrigin;

void write_case(const fs::path& folder, const TensorMap& inputs, const TensorMap& expected) {
  write_npz(folder / kCaseInputs, inputs);
  write_npz(folder / kCaseExpected, expected);
}

std::optional<TensorMap> released_outputs(const Candidate& candidate, const TensorMap& inputs) {
  ModelResult run = candidate.deployment.run(inputs, {});
  return has_errors(run.diagnostics) ? std::nullopt : std::move(run.tensors);
}

/// As `verify` judges.
bool replays(const std::optional<TensorMap>& actual, const TensorMap& expected, double least_similarity) {
  return actual && std::ranges::all_of(expected, [&](const auto& output) {
           return reference::similarity(actual->at(output.first), output.second) >= least_similarity;
         });
}

/// A replay compares integers for equality, so it gets the release's own codes where those may be off by one.
TensorMap replayable_outputs(const Candidate& candidate, const report::Release& result) {
  TensorMap expected = candidate.evidence.original.value();
  if (std::ranges::none_of(result.outputs, &report::OutputMatch::rounded_codes)) return expected;
  const std::optional<TensorMap> released = released_outputs(candidate, candidate.inputs);
  for (const report::OutputMatch& output : result.outputs) {
    if (released && output.rounded_codes) expected.at(output.name) = released->at(output.name);
  }
  return expected;
}

/// Generated inputs need not suit a model that was given inputs of its own.
CaseOrigin record_generated_case(const fs::path& folder, const Candidate& candidate,
                                 double least_similarity) try {
  const graph::Model model = candidate.comparable(candidate.opened.model);
  const TensorMap inputs = reference::generate_inputs(candidate.opened.model);
  const TensorMap original = candidate.deployment.evaluate(model, inputs);
  const std::optional<TensorMap> released = released_outputs(candidate, inputs);
  if (!released) return CaseOrigin::Withheld;
  if (replays(released, original, least_similarity)) {
    write_case(folder, inputs, original);
    return CaseOrigin::StandIn;
  }
  if (!replays(candidate.deployment.evaluate_in_child(model, inputs), original, least_similarity) ||
      !replays(released, *released, least_similarity))
    return CaseOrigin::Withheld;
  write_case(folder, inputs, *released);
  return CaseOrigin::StandInWithOwnOutputs;
} catch (const Error& error) {
  if (has_write_error(error.diagnostics())) throw;
  return CaseOrigin::Withheld;
}

}  // namespace

void record_case(const fs::path& folder, const Candidate& candidate, const ReleaseOptions& options,
                 report::Release& result) {
  const bool are_given = options.inputs || candidate.opened.folder.config.inputs;
  if (!are_given || options.ship_inputs) {
    result.case_origin = are_given ? CaseOrigin::Given : CaseOrigin::Generated;
    return write_case(folder, candidate.inputs, replayable_outputs(candidate, result));
  }
  result.case_origin = record_generated_case(folder, candidate, result.least_similarity);
  if (result.case_origin != CaseOrigin::Withheld) return;
  result.diagnostics.push_back(
      {.rule = "REL012",
       .severity = Severity::Note,
       .where = result.model,
       .what = "on generated inputs this model fails or is random, so the release records no case, and "
               "`verify` checks only its hashes",
       .fix = "give inputs that may be public, and add --ship-inputs (SHIP_INPUTS=1)"});
}

}  // namespace opsmith::flow
