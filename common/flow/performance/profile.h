#pragma once
#include "target/target.h"

namespace opsmith::flow {

/// The cases worth timing, smallest first: those named, or else the ordinary ones with distinct shapes.
/// Tiny ones are left out as long as eight others remain, unless their shape is the spec's or a model's own.
[[nodiscard]] std::vector<reference::Case> performance_cases(const Operator& op,
                                                             const std::vector<std::string>& names = {});

/// Throws InputError USE001 for x86sim, which counts no cycles.
void require_runner_with_times(const Context& context);

/// Estimates an operator's performance cases, measures them if the runner is a board, and writes the reports
/// to its build folder.
[[nodiscard]] report::Profile profile(const Context& context, const Operator& op,
                                      const ProfileOptions& options = {});

}  // namespace opsmith::flow
