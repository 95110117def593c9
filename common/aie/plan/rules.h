#pragma once
#include <vector>

#include "aie/plan/plan.h"
#include "base/diagnostic.h"

namespace opsmith::aie {

/// Every rule that a plan alone decides; docs/reference/rules.md lists them. A fault that repeats over cores,
/// channels or stamps is reported once per line of the tiler. With no error, every pattern lies within its
/// buffer, both sides of every transfer move equally much, and every port of every core is connected exactly
/// once.
[[nodiscard]] Diagnostics check_plan(const Plan& plan);

/// What a compiled kernel declares.
struct KernelSignature {
  /// Per buffer parameter.
  std::vector<bool> is_async;
  /// The length of its lp_params.
  int params = 0;
};

/// Whether the kernel takes what `phase` gives it. Requires a plan in which check_plan finds no error.
[[nodiscard]] Diagnostics check_signature(const Plan& plan, const Phase& phase,
                                          const KernelSignature& signature);

}  // namespace opsmith::aie
