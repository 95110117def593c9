#pragma once
#include "graph/model.h"

namespace opsmith::graph {

/// The model with other nodes for the products that ONNX Runtime gets wrong or refuses. Without VNNI, its
/// sums of unsigned by signed bytes saturate in 16 bits; it lacks zero points per row or channel; and its
/// recurrent layers cannot have the batch first.
[[nodiscard]] Model with_exact_products(const Model& model);

}  // namespace opsmith::graph
