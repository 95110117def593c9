#pragma once
#include <string>
#include <string_view>

#include "aie/plan/plan.h"
#include "base/diagnostic.h"

// What a reviewer would object to and a program can find: REV001 and on. Blocking findings are errors, and
// anti-patterns warnings.
namespace opsmith::aie {

/// Checks one source file. `bundle` is all the code that ships with it, in which helpers may set the modes.
/// A line with the comment "review: allow REV012" is spared that rule.
[[nodiscard]] Diagnostics review_source(const std::string& file, std::string_view source,
                                        std::string_view bundle);

/// Checks a plan that breaks no rule.
[[nodiscard]] Diagnostics review_plan(const Plan& plan);

}  // namespace opsmith::aie
