#pragma once
#include "aie/plan/locks.h"
#include "base/diagnostic.h"

namespace opsmith::aie {

/// Plays every phase through its locks, with kernels that hold each buffer for exactly its ratio, and
/// reports those that never finish. Requires a plan in which the other rules found no error.
[[nodiscard]] Diagnostics find_stalls(const Plan& plan);

/// The diagnostic for a phase in which nothing can move, whether found here or by the simulator.
[[nodiscard]] Diagnostic stall_diagnostic(const Locks& locks, const std::array<CoreWait, kStampCores>& cores,
                                          const Stamp& stamp, std::size_t phase);

/// How many calls one buffer of `port` serves on `core`: its ratio, or 1 on a synchronous port.
[[nodiscard]] std::int64_t calls_per_buffer(const Phase& phase, Core core, int port);

}  // namespace opsmith::aie
