#pragma once
#include <cstdint>
#include <string>

#include "graph/model.h"

// How large a model may be; docs/reference/limits.md has the figures. All of these throw InputError LIM001.
namespace opsmith::graph {

/// For a reader that can count the nodes before it builds them.
void require_node_count(std::int64_t nodes, const std::string& origin);

/// Checks that each tensor of a known size may be made in memory.
void require_runnable_size(const Model& model);

/// `m.onnx, tensor "x"`
[[nodiscard]] std::string place_of_tensor(const std::string& origin, const std::string& tensor);

}  // namespace opsmith::graph
