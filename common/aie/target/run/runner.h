#pragma once
#include <vector>

#include "target/model.h"
#include "aie/target/run/simulate.h"

// Where the context's runner is chosen. The simulator always goes first: it finds in a second what would cost
// a compile of minutes or hang a board, and its results stand if the board is lost.
namespace opsmith::flow {

/// `simulate`, then repeat_on_runner.
[[nodiscard]] std::vector<TrialResult> run_trials(const Context& context, const Build& build,
                                                  aie::Flavor flavor, const std::vector<Trial>& trials);

/// Runs the trials again on the vendor's runner, if one is asked for and the simulator found no fault, and
/// puts its outputs, without taps, in the place of the simulator's. Several trials share one compile. A
/// single one is also timed on a board.
void repeat_on_runner(const Context& context, const Build& build, const std::vector<Trial>& trials,
                      std::vector<TrialResult>& results);

/// The context in which the vendor's compiler gets the model's own config.
[[nodiscard]] Context for_model(Context context, const OpenModel& opened);

[[nodiscard]] Context on_simulator(Context context);

}  // namespace opsmith::flow
