#pragma once
#include <vector>

#include "cli/arguments.h"
#include "target/context.h"

namespace opsmith::cli {

/// Those that say where the vendor's tools and the board are.
[[nodiscard]] std::vector<Option> runner_options();

/// From those options and, where one is not given, the environment.
[[nodiscard]] RunnerSettings runner_settings(const Arguments& arguments, report::Runner kind);

}  // namespace opsmith::cli
