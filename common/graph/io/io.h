#pragma once
#include <string>
#include <string_view>

#include "base/files.h"
#include "graph/model.h"

// Models in and out. Bad input throws InputError (MOD001 to MOD004).
namespace opsmith::graph {

/// Whether the name ends in .onnxtxt, in any letter case.
[[nodiscard]] bool is_text_model(const fs::path& path);

/// Reads ONNX text or the binary format, by the extension. Nodes are
/// sorted. Weights, external ones too, are mapped and are read only when something needs their values.
[[nodiscard]] Model load_model(const fs::path& path);

/// From ONNX text. `origin` names it in diagnostics.
[[nodiscard]] Model parse_model(std::string_view text, const std::string& origin = "the model text");

/// ONNX text that parse_model reads back exactly, whatever the floats and names.
[[nodiscard]] std::string to_text(const Model& model);

/// The binary format, weights included. Refuses a model over 2 GB, which only save_model can write.
[[nodiscard]] std::string serialize(const Model& model);

/// Writes text or binary by the extension. Over 2 GB, the weights go to "<file name>.data" beside it.
void save_model(const Model& model, const fs::path& path);

/// Runs the ONNX checker and strict shape inference. Throws InputError MOD004.
void check_model(const Model& model);

}  // namespace opsmith::graph
