#pragma once
#include <string>
#include <vector>

#include "target/operator.h"
#include "aie/target/hardware.h"
#include "report/validation.h"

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

/// Compiles the operator, simulates every case and judges it against the spec. A kernel or tiler at fault
/// gives a result that is not ok; only bad input throws.
[[nodiscard]] report::Validation validate(const Context& context, const Operator& op,
                                          const aie::Device& device, const ValidateOptions& options = {});

/// The same for the target that the command means, with the reports written and the stages recorded.
[[nodiscard]] report::Validation validate_and_report(const Context& context, const std::string& name,
                                                     const ValidateOptions& options = {});

}  // namespace opsmith::flow
