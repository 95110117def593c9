#pragma once
#include <string>
#include <vector>

#include "base/files.h"
#include "ir/formula.h"

// An operator's three vendor files: <name>.cpp, <name>_tiling.py and <name>.yaml. The same arguments always
// give the same text. Names must be safe identifiers.
namespace opsmith::aie {

/// With several outputs, the result is their stack, as for graph::Packing::Stack.
[[nodiscard]] FileSet emit_pointwise(const std::string& name, const ir::Formula& formula);

/// A start for an operator that the user writes: it moves whole tensors and computes nothing yet.
[[nodiscard]] FileSet emit_by_hand(const std::string& name, const std::vector<std::string>& inputs);

}  // namespace opsmith::aie
