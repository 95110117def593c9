#pragma once
#include <set>

#include "graph/model.h"

namespace opsmith::golden {

/// Nodes by their outputs, which stitching elsewhere leaves as they are.
using NodesByOutputs = std::set<std::vector<std::string>>;

/// The products that ONNX Runtime may get wrong or refuse. Without VNNI, its sums of unsigned by signed bytes
/// saturate in 16 bits; it lacks zero points per row or channel; its recurrent layers cannot have the batch
/// first; and its MatMulNBits may round the data to 8 bits, gives garbage for blocks over 256, and needs K
/// and N.
[[nodiscard]] NodesByOutputs faulty_products(const graph::Model& model);

/// The model with other nodes for those products, but for the `spared` ones.
[[nodiscard]] graph::Model with_exact_products(const graph::Model& model, const NodesByOutputs& spared = {});

}  // namespace opsmith::golden
