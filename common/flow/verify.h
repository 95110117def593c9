#pragma once
#include <vector>

#include "flow/custom_nodes.h"
#include "flow/model.h"
#include "flow/operator.h"
#include "report/release.h"

namespace opsmith::flow {

/// One operator stitched into a model, after those before it.
struct StitchStep {
  Operator op;
  /// In `before`.
  std::vector<graph::Match> matches;
  graph::Model before;
  graph::Model after;
};

/// A release that is written but not yet in place.
struct Candidate {
  const OpenModel& opened;
  const std::vector<StitchStep>& steps;
  /// Of the last step's model.
  const Build& build;
  fs::path folder;
  const TensorMap& inputs;
};

/// Runs the candidate from its own files. Each instance must pass the gate on the tensors that it really
/// gets, and each output must stay close to the original's. Adds what it finds to `result`, which has one
/// operator per step.
void verify(const Context& context, const Candidate& candidate, report::Release& result);

}  // namespace opsmith::flow
