#pragma once
#include <vector>

#include "aie/target/run/custom_nodes.h"
#include "flow/release/output_check.h"

namespace opsmith::flow {

/// A release that is written but not yet in place.
struct Candidate {
  const OpenModel& opened;
  const std::vector<StitchStep>& steps;
  /// Of the last step's model.
  const Build& build;
  fs::path folder;
  const TensorMap& inputs;
  Evidence& evidence;
};

/// From another process, even if the model has no custom node. None if it fails.
[[nodiscard]] std::optional<TensorMap> outputs_in_worker(const Context& context, const graph::Model& model,
                                                         const OperatorFiles& operators,
                                                         const aie::Device& device, const TensorMap& inputs);

/// Runs the candidate from its own files. Each instance must pass the gate on the tensors that it really
/// gets, and each output must stay close to the original's. Adds what it finds to `result`, which has one
/// operator per step.
void verify(const Context& context, const Candidate& candidate, report::Release& result);

/// The outputs of the original as `verify` computes them, here or in another process.
[[nodiscard]] TensorMap original_outputs(const Context& context, const Candidate& candidate,
                                         const TensorMap& inputs);
[[nodiscard]] std::optional<TensorMap> original_outputs_again(const Context& context,
                                                              const Candidate& candidate,
                                                              const TensorMap& inputs);

}  // namespace opsmith::flow
