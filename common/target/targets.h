#pragma once
#include <string>
#include <vector>

#include "target/operator.h"

// Which targets an operator has, and which of them a command means.
namespace opsmith::flow {

/// As in op.yaml and after --target.
[[nodiscard]] std::string name_of(Vendor vendor);

/// In op.yaml's order.
[[nodiscard]] std::vector<Vendor> targets_of(const project::OpConfig& config);
[[nodiscard]] bool has_target(const project::OpConfig& config, Vendor vendor);

/// Throws InputError USE001, which says how to add the target, if the operator lacks it.
void require_target(const Operator& op, Vendor vendor);

/// Throws InputError USE001 if the command's runner is another vendor's.
void require_runner(const Context& context, Vendor vendor);

/// Throws InputError USE001 if the command line names another target than aie, the only one `feature` has.
void require_aie(const Context& context, const std::string& feature);

/// The command line's target, or else the operator's first. Throws as require_target and require_runner do.
[[nodiscard]] Vendor target_of(const Context& context, const Operator& op);

/// What `all` means: the operators that have the command line's target, if it names one.
[[nodiscard]] std::vector<std::string> operators_meant(const Context& context);

/// "make validate OP=gelu", with the target if that is not the operator's first.
[[nodiscard]] std::string make_command(const Context& context, const Operator& op, std::string_view verb);

}  // namespace opsmith::flow
