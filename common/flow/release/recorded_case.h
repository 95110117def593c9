#pragma once
#include <functional>

#include "flow/release/release.h"

// What `verify` replays. The user's own inputs are private unless they say otherwise.
namespace opsmith::flow {

/// How a target computes a model's outputs. Each gives none, or throws Error, if it cannot.
struct CaseRuns {
  using Run = std::function<std::optional<TensorMap>(const TensorMap& inputs)>;
  Run original;
  /// In another process, where ONNX Runtime's random operators have another seed.
  Run original_again;
  Run released;
};

/// The inputs that a release was verified on, and the original's outputs for them.
struct RecordedCase {
  const TensorMap& inputs;
  const TensorMap& expected;
};

/// Writes case/ into `folder`: `verified`, or if that is private, a case of generated inputs that is seen to
/// replay. Notes in `result` which it is.
void record_case(const fs::path& folder, const OpenModel& opened, const ReleaseOptions& options,
                 const RecordedCase& verified, const CaseRuns& runs, report::Release& result);

}  // namespace opsmith::flow
