#pragma once
#include "aie/target/estimate/estimate.h"
#include "report/document.h"

namespace opsmith::aie {

/// The timeline and the memory map of the last case, and the roofline of all. Requires a case.
[[nodiscard]] report::Document performance_pictures(const std::vector<CaseEstimate>& cases);

}  // namespace opsmith::aie
