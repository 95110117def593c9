#pragma once
#include <string>
#include <vector>

#include "aie/emit/fusion/weights.h"

// Private to this module.
namespace opsmith::aie {

/// The text of before.onnxtxt: it lays these weights out in panels, splits the exact inputs as
/// with_exact_codes takes them, and passes on the formula's other inputs.
[[nodiscard]] std::string operands_adapter(const std::string& name, const ir::Formula& formula,
                                           const std::vector<fusion::WeightFactor>& weights);

}  // namespace opsmith::aie
