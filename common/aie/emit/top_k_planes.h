#pragma once
#include "ir/formula.h"

// Private to this module.
namespace opsmith::aie {

/// If the result is TopK's values and indices as graph::with_packed_output packs them, the formula in which
/// one map gives all of it. That spares a second pass over the operand, and one for each byte of the indices.
[[nodiscard]] ir::Formula with_top_k_planes(ir::Formula formula);

}  // namespace opsmith::aie
