#pragma once
#include "ascend/host/host.h"
#include "report/profile.h"
#include "scan/scan.h"

namespace opsmith::ascend {

/// From what each core did in a call that succeeded. It has no name, inputs or dtype yet.
[[nodiscard]] report::CaseProfile estimate_call(const Call& call, const CallResult& run);

/// For the estimate of a whole model.
[[nodiscard]] scan::Rates model_rates();

}  // namespace opsmith::ascend
