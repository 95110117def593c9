#pragma once
#include <string>
#include <vector>

#include "graph/model.h"
#include "ir/formula.h"

namespace opsmith::ir {

/// The formula that a spec computes, local functions included. Throws InputError GEN001, naming all that
/// cannot be generated.
[[nodiscard]] Formula lower(const graph::Model& source);

[[nodiscard]] bool can_lower(const graph::Model& spec);

/// The ONNX operators that lower() takes, sorted.
[[nodiscard]] std::vector<std::string> supported_operators();

/// A formula with the spec's inputs and nothing else, which any spec has.
[[nodiscard]] Formula inputs_of(const graph::Model& spec);

}  // namespace opsmith::ir
