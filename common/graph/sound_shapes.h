#pragma once
#include <optional>
#include <vector>

#include "graph/model.h"

namespace opsmith::graph {

/// bind_spec, for trying shapes. Empty unless every tensor comes out static and not empty, and each node's
/// operands also suit it in the ways that ONNX's inference does not check, such as a scale's length.
[[nodiscard]] std::optional<Model> soundly_bound(const Model& spec, const std::vector<Shape>& shapes,
                                                 bool rank_free);

}  // namespace opsmith::graph
