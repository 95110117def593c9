#include "flow/release/recorded_case.h"

#include <algorithm>

#include "base/npy.h"
#include "base/write_failure.h"
#include "flow/release/records.h"
#include "reference/model_inputs.h"

namespace opsmith::flow {
namespace {

using report::CaseOrigin;

void write_case(const fs::path& folder, const RecordedCase& recorded) {
  write_npz(folder / kCaseInputs, recorded.inputs);
  write_npz(folder / kCaseExpected, recorded.expected);
}

/// As `verify` judges.
bool replays(const std::optional<TensorMap>& actual, const TensorMap& expected, double least_similarity) {
  return actual && std::ranges::all_of(expected, [&](const auto& output) {
           return reference::similarity(actual->at(output.first), output.second) >= least_similarity;
         });
}

/// A replay compares integers for equality, so it gets the release's own codes where those may be off by one.
TensorMap replayable_outputs(const RecordedCase& verified, const CaseRuns& runs,
                             const report::Release& result) {
  TensorMap expected = verified.expected;
  if (std::ranges::none_of(result.outputs, &report::OutputMatch::rounded_codes)) return expected;
  const std::optional<TensorMap> released = runs.released(verified.inputs);
  for (const report::OutputMatch& output : result.outputs) {
    if (released && output.rounded_codes) expected.at(output.name) = released->at(output.name);
  }
  return expected;
}

/// Generated inputs need not suit a model that was given inputs of its own.
CaseOrigin record_generated_case(const fs::path& folder, const OpenModel& opened, const CaseRuns& runs,
                                 double least_similarity) try {
  const TensorMap inputs = reference::generate_inputs(opened.model);
  const std::optional<TensorMap> original = runs.original(inputs);
  const std::optional<TensorMap> released = original ? runs.released(inputs) : std::nullopt;
  if (!original || !released) return CaseOrigin::Withheld;
  if (replays(released, *original, least_similarity)) {
    write_case(folder, {inputs, *original});
    return CaseOrigin::StandIn;
  }
  if (!replays(runs.original_again(inputs), *original, least_similarity) ||
      !replays(released, *released, least_similarity))
    return CaseOrigin::Withheld;
  write_case(folder, {inputs, *released});
  return CaseOrigin::StandInWithOwnOutputs;
} catch (const Error& error) {
  if (has_write_error(error.diagnostics())) throw;
  return CaseOrigin::Withheld;
}

}  // namespace

void record_case(const fs::path& folder, const OpenModel& opened, const ReleaseOptions& options,
                 const RecordedCase& verified, const CaseRuns& runs, report::Release& result) {
  const bool are_given = options.inputs || opened.folder.config.inputs;
  if (!are_given || options.ship_inputs) {
    result.case_origin = are_given ? CaseOrigin::Given : CaseOrigin::Generated;
    const TensorMap expected = replayable_outputs(verified, runs, result);
    return write_case(folder, {verified.inputs, expected});
  }
  result.case_origin = record_generated_case(folder, opened, runs, result.least_similarity);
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
