#pragma once
#include <memory>
#include <vector>

#include "aie/sim/core.h"
#include "aie/sim/ddr.h"
#include "aie/sim/team.h"

namespace opsmith::aie {

using SimCores = std::vector<std::unique_ptr<SimCore>>;

/// What the phases of one run share.
struct RunState {
  const Program& program;
  const SimOptions& options;
  const Ddr& ddr;
  const SimCores& cores;
  Team& team;
  std::uint8_t poison;
  /// Kept between runs, so that its pages stay mapped.
  std::vector<std::byte>& l2_memory;
  /// Has elements only if the plan writes some of the result twice.
  ConflictWatch& result_watch;
};

/// Runs one phase to its end and returns its warnings. Throws CheckError if a core fails or the phase stalls.
///
/// Work goes in rounds. The locks say what can move; then each DDR channel, and each core with the moves into
/// and out of its own L1, is a task. The tasks of a round touch different memory, so neither their order nor
/// the number of threads can change a result.
[[nodiscard]] Diagnostics run_phase(const RunState& run, const Stamp& stamp, int phase_index);

}  // namespace opsmith::aie
