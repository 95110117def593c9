#pragma once
#include <cstdint>
#include <vector>

#include "aie/emit/fusion/steps.h"

// Private to this module.
namespace opsmith::aie {

/// What the vendor's examples ask for.
inline constexpr std::int64_t kUsualStackBytes = 4096;

/// An estimate, from above, of the stack that the kernels of these steps need.
[[nodiscard]] std::int64_t stack_bytes(const ir::Formula& formula, const std::vector<fusion::Step>& steps);

}  // namespace opsmith::aie
