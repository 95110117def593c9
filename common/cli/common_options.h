#pragma once
#include <vector>

#include "cli/arguments.h"
#include "reference/gate.h"
#include "target/context.h"

namespace opsmith::cli {

/// Those of every verb.
[[nodiscard]] std::vector<Option> general_options();
/// Those of the verbs that run kernels.
[[nodiscard]] std::vector<Option> simulator_options();

/// Those that choose another rule than the gate's own.
[[nodiscard]] std::vector<Option> tolerance_options();
[[nodiscard]] reference::Tolerance tolerance_of(const Arguments& arguments);

/// From the general and the simulator's options. Progress goes to standard error.
[[nodiscard]] Context make_context(const Arguments& arguments);

/// For each verb whose outputs may meet files of the user's.
[[nodiscard]] Option force_option();

}  // namespace opsmith::cli
