#pragma once
#include "ascend/package/cann_project.h"
#include "cli/arguments.h"
#include "target/target.h"

namespace opsmith::cli {

/// For the verbs that write a CANN project.
[[nodiscard]] std::vector<Option> cann_options();

/// Throws a usage error if one of them is given for another target than Ascend.
void require_no_cann_options(const Arguments& arguments, const Target& target);

[[nodiscard]] ascend::CannOptions cann_options_of(const Arguments& arguments);

}  // namespace opsmith::cli
