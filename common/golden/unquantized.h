#pragma once
#include <optional>

#include "graph/model.h"

namespace opsmith::golden {

/// The model with its activations' quantisers bypassed: each DequantizeLinear, MatMulInteger or ConvInteger
/// that reads their codes gets the float that they stand for, clipped as they are but not rounded. Block
/// formats are left out. Weights stay quantised. None if there is no such node.
[[nodiscard]] std::optional<graph::Model> without_activation_rounding(const graph::Model& model);

}  // namespace opsmith::golden
