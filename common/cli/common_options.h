#pragma once
#include <vector>

#include "cli/arguments.h"
#include "flow/context.h"

namespace opsmith::cli {

/// Those of every verb.
[[nodiscard]] std::vector<Option> general_options();
/// Those of the verbs that run kernels.
[[nodiscard]] std::vector<Option> simulator_options();

/// From the options of both kinds. Progress goes to standard error.
[[nodiscard]] flow::Context make_context(const Arguments& arguments);

}  // namespace opsmith::cli
