#pragma once
#include "graph/draft.h"

// Private to this module.
namespace opsmith::golden {

/// Replaces the nodes whose kernels ONNX Runtime gets wrong. `graph` is `spec`'s, with all floats as float32.
void correct_ort_kernels(onnx::GraphProto& graph, const graph::Model& spec);

}  // namespace opsmith::golden
