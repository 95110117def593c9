#pragma once
#include "graph/draft.h"

// Private to this module: the nodes of AMD's quantiser, Quark, which ONNX Runtime lacks. A Model has them
// bare. They get function bodies on the way into a session or a binary file.
namespace opsmith::graph {

/// The attribute that says which of its function's bodies a node takes, if there are several.
inline constexpr const char* kBodyChooser = "opsmith_body";

/// Gives a file's Quark nodes one spelling, and takes off what with_quark_bodies adds.
void respell_quark_nodes(Draft& draft);

/// Whether with_quark_bodies gives the node a body.
[[nodiscard]] bool has_quark_body(const Node& node);

/// The draft as both Vitis AI and a stock ONNX Runtime take it: each Quark node declares its result, and
/// calls a local function, which a runtime that has the operator passes over. Throws InputError MOD004.
[[nodiscard]] Draft with_quark_bodies(Draft draft);

}  // namespace opsmith::graph
