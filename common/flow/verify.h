#pragma once
#include <vector>

#include "flow/custom_nodes.h"
#include "flow/stitch_steps.h"
#include "graph/exact_products.h"
#include "report/release.h"

namespace opsmith::flow {

/// What one attempt at a release has learnt that holds for the next, on the same model and inputs. Each saves
/// a run of the whole model.
struct Evidence {
  /// The faulty products that stay on the CPU. The rest holds only while these are the same.
  graph::NodesByOutputs spared;
  /// The original's outputs.
  std::optional<TensorMap> original;
  /// Its outputs in another process, where ONNX Runtime's random operators have another seed.
  std::optional<TensorMap> repeated;
  /// The outputs with some operators stitched in, by the names of these.
  std::map<std::vector<std::string>, TensorMap> stitched;
};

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

/// Runs the candidate from its own files. Each instance must pass the gate on the tensors that it really
/// gets, and each output must stay close to the original's. Adds what it finds to `result`, which has one
/// operator per step.
void verify(const Context& context, const Candidate& candidate, report::Release& result);

}  // namespace opsmith::flow
