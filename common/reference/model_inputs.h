#pragma once
#include <string>

#include "base/files.h"
#include "graph/model.h"
#include "reference/cases.h"

// Inputs for a whole model.
namespace opsmith::reference {

/// Values that suit the way the graph uses an input: indices within their table, masks of ones, and
/// otherwise standard normal floats or small integers. The name decides only where the graph does not.
[[nodiscard]] Values suitable_values(const graph::Model& model, const std::string& input);

/// The same tensors in every run. Throws InputError MOD006 if a dimension is free.
[[nodiscard]] TensorMap generate_inputs(const graph::Model& model);

/// Reads `source`: an npz file, or a folder with inputs.npz or else one <name>.npy per input, where "/" and
/// "\" in a name are "_". Floats and integers of another width are converted. Free dimensions take any
/// extent. Throws InputError INP001 (missing) or INP002 (wrong shape or dtype).
[[nodiscard]] TensorMap read_inputs(const graph::Model& model, const fs::path& source);

}  // namespace opsmith::reference
