#pragma once
#include <vector>

#include "base/files.h"
#include "graph/model.h"

// What a user says that a node computes, where ONNX Runtime does not know its type.
namespace opsmith::graph {

/// The model with a local function for the nodes that each file is about. A file has such functions, or is a
/// graph that is named after the type; it may have any name if only one type is unknown. The model rises to a
/// reference's opset if need be. Throws InputError REF001.
[[nodiscard]] Model with_references(Model model, const std::vector<fs::path>& files);

/// Throws ort::Failure REF002 for a node whose type ONNX Runtime does not know, unless it declares its
/// result, as a vendor's custom node does.
void require_known_nodes(const Model& model);

}  // namespace opsmith::graph
