#pragma once
#include <optional>

#include "ir/formula.h"

namespace opsmith::ascend {

/// What a caller may choose at run time, with the spec's values. None has the name of an input.
struct RunTimeAttributes {
  /// Of a TopK. The plan's `Attributes` and the tiling data have it, as they have eps.
  std::optional<std::int64_t> k;
  /// The small constant that is added under a root, and used nowhere else.
  std::optional<float> eps;
  /// The one axis that an operator of one input works along, from the end. The kernel knows no other: a
  /// caller moves its own there.
  std::optional<std::int64_t> dim;
  /// The same axis, as the spec counts it. For other ranks than the spec's, that differs.
  std::int64_t default_dim = 0;
  /// The rank that each input must have, or -1. Empty if none must.
  std::vector<std::int64_t> ranks;
};

[[nodiscard]] RunTimeAttributes run_time_attributes(const ir::Formula& formula);

}  // namespace opsmith::ascend
