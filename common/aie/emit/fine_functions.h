#pragma once
#include "ir/term.h"

// Private to this module.
namespace opsmith::aie {

/// The same value as `x`, which applies a primitive, to the last bits of a float. The library's ordinary
/// functions keep about 14.
[[nodiscard]] ir::Term with_all_bits(ir::Term x);

}  // namespace opsmith::aie
