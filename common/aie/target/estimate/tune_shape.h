#pragma once
#include <vector>

#include "aie/tiler/knobs.h"
#include "flow/verify/activations.h"
#include "target/operator.h"
#include "report/tuning.h"

namespace opsmith::flow {

/// The fastest setting for the shapes of `timed` that passes the gate: on `timed`, and on all cases and
/// `activations` of those shapes. What `op` has stored competes too. Writes nothing.
/// If the runner is a board, it times the defaults and the best few, and has the last word.
/// Throws CheckError if the operator fails with its tiler's defaults.
[[nodiscard]] report::TunedShape tune_shape(const Context& context, const Operator& op,
                                            const aie::Device& device, const aie::KnobSpace& space,
                                            const reference::Case& timed,
                                            const std::vector<Activations>& activations,
                                            Diagnostics& warnings);

}  // namespace opsmith::flow
