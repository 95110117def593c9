#pragma once
#include "graph/draft.h"

// Private to this module.
namespace opsmith::graph {

/// Replaces the nodes whose kernels ONNX Runtime gets wrong. `graph` is `spec`'s, with all floats as float32.
void correct_ort_kernels(onnx::GraphProto& graph, const Model& spec);

}  // namespace opsmith::graph
