#pragma once
#include <string>
#include <vector>

#include "aie/plan/instance.h"
#include "target/operator.h"
#include "reference/oracle.h"
#include "report/validation.h"

namespace opsmith::flow {

struct TestCase {
  std::string name;
  /// In the spec's order.
  std::vector<Tensor> inputs;
  /// If not, the case borrows its eps from the first that is.
  bool ordinary = true;
  bool selected = true;
  /// As in Sample.
  std::vector<Tensor> goldens;
};

/// For each output, the eps of the first ordinary case. Empty if there is none, or no other needs it.
[[nodiscard]] std::vector<double> ordinary_eps(const reference::Oracle& oracle,
                                               const std::vector<TestCase>& cases);

/// Builds, simulates and judges the selected cases, and adds results and diagnostics to `validation`,
/// whose tolerance it applies.
void run_cases(const Context& context, const Operator& op, const aie::Device& device,
               const std::vector<TestCase>& cases, report::Validation& validation);

}  // namespace opsmith::flow
