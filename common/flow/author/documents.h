#pragma once
#include "target/operator.h"
#include "report/written.h"

namespace opsmith::flow {

/// What the templates of every target say of the spec and the cases.
[[nodiscard]] nlohmann::json interface_data(const Operator& op);

/// The tables come from the plan for the operator's largest case, on the command line's device.
[[nodiscard]] FileSet aie_documents(const Context& context, const Operator& op);
[[nodiscard]] FileSet ascend_documents(const Context& context, const Operator& op);

/// README.md and design.md as they would be written today, for the target that the command means.
[[nodiscard]] FileSet render_documents(const Context& context, const Operator& op);

/// The operator's documents that are missing or whose marked part is out of date, as they should be.
/// Throws InputError DOC001.
[[nodiscard]] FileSet outdated_documents(const Context& context, const Operator& op);

/// Writes those.
[[nodiscard]] report::Written refresh_documents(const Context& context, const std::string& name);

}  // namespace opsmith::flow
