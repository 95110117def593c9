#pragma once
#include "ascend/package/cann_project.h"
#include "cli/arguments.h"

namespace opsmith::cli {

/// For the verbs that write a CANN project.
[[nodiscard]] std::vector<Option> cann_options();

/// Throws InputError USE001 for a bad value, and for any at all unless the command is `for_ascend`.
[[nodiscard]] ascend::CannOptions cann_options_of(const Arguments& arguments, bool for_ascend);

}  // namespace opsmith::cli
