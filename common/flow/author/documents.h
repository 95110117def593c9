#pragma once
#include "report/written.h"
#include "target/operator.h"

namespace opsmith::flow {

/// README.md and design.md as they would be written today, for the target that the command means.
[[nodiscard]] FileSet render_documents(const Context& context, const Operator& op);

/// The operator's documents that are missing or whose marked part is out of date, as they should be.
/// Throws InputError DOC001.
[[nodiscard]] FileSet outdated_documents(const Context& context, const Operator& op);

/// Writes those.
[[nodiscard]] report::Written refresh_documents(const Context& context, const std::string& name);

}  // namespace opsmith::flow
