#pragma once
#include <string>
#include <vector>

#include "report/validation.h"
#include "target/operator.h"

namespace opsmith::flow {

struct ValidateOptions {
  /// What is set here prevails over the tolerance in cases.yaml.
  reference::Tolerance tolerance;
  /// Only the cases with these names; all if empty.
  std::vector<std::string> cases;
  /// Adds the real activations of the models that list the operator.
  bool with_models = true;
  /// Runs even if nothing has changed since a run that passed.
  bool force = false;
};

/// Runs every case on the target that the command means, and judges it against the spec. Sources at fault
/// give a result that is not ok; only bad input throws.
[[nodiscard]] report::Validation validate(const Context& context, const Operator& op,
                                          const ValidateOptions& options = {});

/// The same, with the reports written and the stages recorded.
[[nodiscard]] report::Validation validate_and_report(const Context& context, const Operator& op,
                                                     const ValidateOptions& options = {});

}  // namespace opsmith::flow
