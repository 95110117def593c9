#pragma once
#include <map>

#include "golden/exact_products.h"
#include "target/deployment.h"

namespace opsmith::flow {

/// What one attempt at a release has learnt that holds for the next, on the same model and inputs. Each saves
/// a run of the whole model.
struct Evidence {
  /// The faulty products that stay on the CPU. The rest holds only while these are the same.
  golden::NodesByOutputs spared;
  /// The original's outputs.
  std::optional<TensorMap> original;
  /// Its outputs in another process, where ONNX Runtime's random operators have another seed.
  std::optional<TensorMap> repeated;
  /// The outputs with some operators stitched in, by the names of these.
  std::map<std::vector<std::string>, TensorMap> stitched;
};

/// A release that is written but not yet in place.
struct Candidate {
  const Context& context;
  const OpenModel& opened;
  const std::vector<StitchStep>& steps;
  const Deployment& deployment;
  const TensorMap& inputs;
  Evidence& evidence;

  /// The model with exact nodes for the products that the operators take from ONNX Runtime, whose faults are
  /// not to be matched. Those that they leave have the same faults on both sides.
  [[nodiscard]] graph::Model comparable(const graph::Model& model) const {
    return golden::with_exact_products(model, evidence.spared);
  }
};

/// Runs the candidate from its own files. Each instance must pass the gate on the tensors that it really
/// gets, and each output must stay close to the original's. Adds what it finds to `result`, which has one
/// operator per step.
void verify(const Candidate& candidate, report::Release& result);

/// Its second half, on the outputs in `tensors`, once the evidence has the original's. Adds the similarity of
/// each, and the cause of the first that falls short.
void compare_outputs(const Candidate& candidate, const TensorMap& tensors, report::Release& result);

}  // namespace opsmith::flow
