#pragma once
#include "ascend/emit/attributes.h"
#include "target/operator.h"

namespace opsmith::ascend {

/// run_time_attributes, with what they say of other ranks than the spec's. A kernel counts axes from the end,
/// so it would take any rank, and work along another axis than a spec that counts from the front.
[[nodiscard]] RunTimeAttributes attributes_for_any_rank(const LoweredSpec& spec);

/// The rank that each input must have, or -1, for a caller that cannot move its axis, as through CANN.
[[nodiscard]] std::vector<std::int64_t> ranks_without_dim(const LoweredSpec& spec);

}  // namespace opsmith::ascend
