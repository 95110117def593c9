#pragma once
#include "report/written.h"
#include "target/operator.h"

// The checks that run no case. Each is for the target that the command means, and records its stage.
namespace opsmith::flow {

/// Compiles the operator, and writes its files for the vendor to the build folder.
[[nodiscard]] report::Written compile(const Context& context, const Operator& op);

/// Throws InputError IO006 if `compile` would replace a file of the user's.
void require_room_to_compile(const Context& context, const Target& target, const std::string& name);

/// Looks for blocking findings and anti-patterns.
[[nodiscard]] report::Written review(const Context& context, const Operator& op);

}  // namespace opsmith::flow
