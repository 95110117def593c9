#pragma once
#include <vector>

#include "aie/target/run/simulate.h"

// Where the context's runner is chosen. The simulator always goes first: it finds in a second what would cost
// a compile of minutes or hang a board, and its results stand if the board is lost.
namespace opsmith::aie {

/// `simulate`, then repeat_on_runner if another runner is asked for and the simulator found no fault.
[[nodiscard]] std::vector<TrialResult> run_trials(const Context& context, const Build& build, Flavor flavor,
                                                  const std::vector<Trial>& trials);

/// Runs the trials on the vendor's runner, and puts its outputs, without taps, in the place of the
/// simulator's. Several trials share one compile. A single one is also timed on a board.
void repeat_on_runner(const Context& context, const Build& build, const std::vector<Trial>& trials,
                      std::vector<TrialResult>& results);

}  // namespace opsmith::aie
