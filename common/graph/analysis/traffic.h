#pragma once
#include <cstdint>
#include <string>

#include "graph/model.h"

// What tensors and nodes ask of memory.
namespace opsmith::graph {

/// As ONNX stores it, also in the types of 8 bits and fewer that DType lacks. 0 without a static shape.
[[nodiscard]] std::int64_t stored_bytes(const Model& model, const std::string& tensor);

/// How often GridSample, RoiAlign or DeformConv reads a pixel. 0 for other nodes, and without static shapes.
[[nodiscard]] double sampled_pixels(const Model& model, NodeIndex index);

}  // namespace opsmith::graph
