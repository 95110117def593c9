#pragma once
#include <map>

#include "aie/plan/footprint.h"
#include "aie/plan/plan.h"

namespace opsmith::aie {

/// The L1 bytes that the vendor's documents reserve for the stack and the heap.
inline constexpr Interval kDocumentedReserve{0xA000, 0xE000};

/// The L1 bytes that they really take: 0xB000 to 0xCFFF, and more of the reserve if the YAML asks for more.
[[nodiscard]] Interval stack_window(const Plan& plan);

/// Gives each kernel argument in `slot_counts` that many L1 slots, clear of the buffers that share a phase
/// with it, and of the documented reserve if there is room. Those that do not fit stay without slots.
void place_in_l1(Plan& plan, const std::map<BufferId, int>& slot_counts);

}  // namespace opsmith::aie
