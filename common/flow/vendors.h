#pragma once
#include <string>
#include <vector>

#include "flow/operator.h"

// Which targets an operator has, and which of them a command means.
namespace opsmith::flow {

/// As in op.yaml and after --target.
[[nodiscard]] std::string name_of(Vendor vendor);

/// In op.yaml's order.
[[nodiscard]] std::vector<Vendor> targets_of(const project::OpConfig& config);
[[nodiscard]] bool has_target(const project::OpConfig& config, Vendor vendor);

/// Throws InputError USE001, which says how to add the target, if the operator lacks it.
void require_target(const Operator& op, Vendor vendor);

/// The command line's target, or else the operator's first. Throws as require_target does.
[[nodiscard]] Vendor target_of(const Context& context, const Operator& op);

}  // namespace opsmith::flow
