#pragma once
#include <string>
#include <string_view>
#include <vector>

#include "target/target.h"

// Which targets an operator has, and which of them a command means.
namespace opsmith {

/// Null if there is none of that name.
[[nodiscard]] const Target* find_target(const Context& context, const std::string& name);

/// The command line's target, or else the default.
[[nodiscard]] const Target& target_of(const Context& context);

/// The command line's target, or else the operator's first. Throws as require_target does, and if the
/// command's runner is another target's.
[[nodiscard]] const Target& target_of(const Context& context, const Operator& op);

[[nodiscard]] Context on_target(Context context, const Target& target);

/// In op.yaml's order.
[[nodiscard]] std::vector<const Target*> targets_of(const Context& context, const project::OpConfig& config);

[[nodiscard]] bool has_target(const project::OpConfig& config, const Target& target);

/// Throws InputError USE001, which says how to add the target, if the operator lacks it.
void require_target(const Operator& op, const Target& target);

/// Throws InputError USE001, which names the verb or option `usage`, if the target lacks the feature.
void require_feature(const Context& context, const Target& target, Feature feature, const std::string& usage);

/// The same for the context's runner.
void require_runner(const Context& context, const Target& target);

/// What `all` means: the operators that have the command line's target, if it names one.
[[nodiscard]] std::vector<std::string> operators_meant(const Context& context);

/// "make validate OP=gelu", with the target if that is not the operator's first.
[[nodiscard]] std::string make_command(const Context& context, const Operator& op, std::string_view verb);

/// Holds the target's side of the operator.
[[nodiscard]] fs::path side_folder(const Operator& op, const Target& target);

/// Where the reports go for the target that the command means.
[[nodiscard]] fs::path report_folder(const Context& context, const Operator& op);

/// Whether that side was generated, rather than adopted or written by hand.
[[nodiscard]] bool is_generated(const Operator& op, const Target& target);

}  // namespace opsmith
