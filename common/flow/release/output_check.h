#pragma once
#include <functional>
#include <map>
#include <optional>
#include <vector>

#include "flow/release/stitch_steps.h"
#include "golden/exact_products.h"
#include "report/release.h"

// A stitched model's outputs against the original's, for any target.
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

struct OutputCheck {
  const OpenModel& opened;
  const std::vector<StitchStep>& steps;
  /// Has the original's outputs.
  Evidence& evidence;
  /// For Evidence::repeated. Like the next, it is called only to explain a failure.
  std::function<std::optional<TensorMap>()> repeat_original;
  /// The outputs of a step's model.
  std::function<TensorMap(const graph::Model&)> evaluate;
};

/// Adds to `result` the similarity of each output in `tensors`, and the cause of the first that falls short.
void compare_outputs(const OutputCheck& check, const TensorMap& tensors, report::Release& result);

}  // namespace opsmith::flow
