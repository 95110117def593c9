#pragma once
#include "graph/model.h"

// Private to this module.
namespace opsmith::graph {

/// Throws for a count or an exponent that has no meaning, and that ONNX's checker lets pass. ONNX Runtime
/// divides by some of them unchecked.
void require_meaningful_attributes(const Model& spec);

}  // namespace opsmith::graph
