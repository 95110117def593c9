#pragma once
#include <string>
#include <vector>

#include "aie/plan/instance.h"
#include "target/operator.h"
#include "report/profile.h"
#include "report/validation.h"

namespace opsmith::flow {

/// One thing to estimate: the operator on a case's inputs.
struct Subject {
  reference::Case test;
  /// The spec at the case's shapes, computed by the custom node.
  graph::Model wrapped;
};

/// The estimate for each subject, from its plan and its kernel as it runs. Throws CheckError if one fails.
[[nodiscard]] std::vector<report::CaseProfile> estimate(const Context& context, const Operator& op,
                                                        const aie::Device& device,
                                                        const std::vector<Subject>& subjects);

/// The cases worth timing, smallest first: those named, or else the ordinary ones with distinct shapes.
/// Tiny ones are left out as long as eight others remain, unless their shape is the spec's or a model's own.
[[nodiscard]] std::vector<reference::Case> performance_cases(const Operator& op,
                                                             const std::vector<std::string>& names = {});

/// PRF001, unless the validation passed.
[[nodiscard]] Diagnostics warning_if_wrong(const Context& context, const Operator& op,
                                           const report::Validation& validation);

struct ProfileOptions {
  std::vector<std::string> cases;
  /// Where to write the timeline of the largest case.
  std::optional<fs::path> trace;
  /// For ascend: the folder that the profiler script wrote on a device.
  std::optional<fs::path> measured;
};

/// Estimates an operator's performance cases, measures them if the runner is a board, and writes the reports
/// to build/ops/<name>/.
[[nodiscard]] report::Profile profile(const Context& context, const std::string& name,
                                      const ProfileOptions& options = {});

}  // namespace opsmith::flow
