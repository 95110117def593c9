#pragma once
#include <optional>
#include <string>

#include "report/written.h"
#include "target/target.h"

// Rendering an existing operator again.
namespace opsmith::flow {

/// The target's files that the spec gives today. None for a side that was adopted or is written by hand.
/// Throws InputError GEN001.
[[nodiscard]] FileSet rendered_implementation(const Operator& op, const Target& target);

/// The cases.yaml that the spec gives today, with the shapes from models that the present one has.
[[nodiscard]] std::string rendered_cases(const Operator& op);

/// Whether cases.yaml exists and is not as it was generated.
[[nodiscard]] bool has_users_cases(const Operator& op);

/// Why the operator's cases cannot run on its spec, if they cannot.
[[nodiscard]] std::optional<Diagnostic> misfit_of_cases(const Operator& op);

/// Writes the files that the spec gives for the command's target, which it adds if need be, or else for all
/// the operator's targets. One that the user edited stays, and its difference is shown, unless `force` is
/// set. A file that the spec no longer gives is removed on the same terms. Code that was never generated, and
/// the user's cases while they fit the spec, always stay.
[[nodiscard]] report::Written generate(const Context& context, const std::string& name, bool force);

}  // namespace opsmith::flow
