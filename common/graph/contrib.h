#pragma once
#include "graph/draft.h"

namespace opsmith::graph {

/// Private to this module: the types of the outputs of a draft's one node, whose operator ONNX does not
/// define. They come from ONNX Runtime's inference, or else from one run on zeros. Empty if it has no such
/// operator either.
[[nodiscard]] std::vector<onnx::TypeProto> types_from_runtime(Draft draft);

}  // namespace opsmith::graph
