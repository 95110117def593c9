#pragma once
#include "graph/io/proto.h"

namespace opsmith::graph {

/// Private to this module and `golden`: a node as another opset writes it.
struct Respelled {
  onnx::NodeProto node;
  /// The constants that were attributes, by position. Their names in `node` are still empty.
  std::map<std::size_t, Tensor> new_operands;
};

/// Empty if that opset lacks the operator, or cannot say the same with it.
[[nodiscard]] std::optional<Respelled> respell(const Model& model, NodeIndex index, int opset);

}  // namespace opsmith::graph
