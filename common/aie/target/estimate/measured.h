#pragma once
#include <optional>
#include <string>
#include <vector>

#include "aie/target/estimate/estimate.h"
#include "aie/target/run/simulate.h"

// Times from a board, and the estimates that go beside them.
namespace opsmith::aie {

/// From what a timed run left in `results`. The layers of each of `types` count as one operator. A profile
/// that cannot be read adds a warning.
[[nodiscard]] report::Measurement read_measurement(const Context& context, const fs::path& results,
                                                   const fs::path& compiled,
                                                   const std::vector<std::string>& types,
                                                   Diagnostics& diagnostics);

/// `measured` is of the build's one model on `inputs`. Gives its custom operators their estimates.
void estimate_beside(const Context& context, const Build& build, const Device& device,
                     const TensorMap& inputs, report::Measurement& measured);

/// The operator's time on the board, which takes a compile of its own. None if the board is lost or its
/// profile unreadable, which `warnings` then says. Throws CheckError if the compile or the run fails, or if
/// the board's results fail the gate.
[[nodiscard]] std::optional<double> measure(const Context& context, const Operator& op, const Device& device,
                                            const Subject& subject, Diagnostics& warnings);

}  // namespace opsmith::aie
