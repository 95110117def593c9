#pragma once
#include <string>
#include <vector>

#include "graph/model.h"
#include "ort/session.h"

namespace opsmith::graph {

/// Call it before work that runs the model. Throws InputError: LIM001 for a tensor that is too large, and
/// MOD004 for a node on which ONNX Runtime would crash.
void require_runnable(const Model& model);

/// A session whose outputs are the model's, then those of `taps` (inner tensors) that are not among them.
[[nodiscard]] ort::Session open_session(const Model& model, const ort::Options& options = {},
                                        const std::vector<std::string>& taps = {});

/// The model's outputs and the tensors in `taps`, which may also be inputs and constants. Throws
/// ort::Failure.
[[nodiscard]] TensorMap run(const Model& model, const TensorMap& inputs, const ort::Options& options = {},
                            const std::vector<std::string>& taps = {});

}  // namespace opsmith::graph
