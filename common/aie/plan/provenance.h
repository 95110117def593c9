#pragma once
#include <optional>
#include <string>

#include "aie/plan/plan.h"

namespace opsmith::aie {

/// The kernel call that handed over an element of the result.
struct Producer {
  int stamp = 0;
  int phase = 0;
  Core core;
  /// On an asynchronous port, the call that released the buffer.
  std::int64_t call = 0;
  bool operator==(const Producer&) const = default;
};

/// Follows the result's row-major element `index` back through the plan's streams. None if no core wrote it.
[[nodiscard]] std::optional<Producer> producer_of(const Plan& plan, std::int64_t index);

/// "stamp 0, phase 1, core (2,3), call 7"
[[nodiscard]] std::string to_text(const Producer& producer);

}  // namespace opsmith::aie
