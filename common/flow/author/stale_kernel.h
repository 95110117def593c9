#pragma once

#include "target/target.h"

namespace opsmith::flow {

/// For an operator that is about to ship. Its cases cannot tell a small change of the spec from rounding, so
/// this throws InputError REL010 if its kernel was generated for another formula or dtype than the spec has
/// now. A kernel that the user wrote or edited is the user's to judge. Returns a warning if only the
/// generated code differs.
[[nodiscard]] Diagnostics require_current_kernel(const Operator& op, const Target& target);

}  // namespace opsmith::flow
