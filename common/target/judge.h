#pragma once
#include <memory>
#include <string>
#include <vector>

#include "reference/oracle.h"
#include "report/validation.h"
#include "target/target.h"

namespace opsmith {

/// What an operator made of some inputs.
struct Sample {
  std::string name;
  /// Both in the spec's order.
  std::vector<Tensor> inputs;
  std::vector<Tensor> outputs;
  ElementSource source;
  /// For inputs from which no eps should be taken: an ordinary case's, per output.
  std::vector<double> eps;
  /// As in TestCase.
  std::vector<Tensor> goldens;
};

/// The gate for one operator in one precision, on any target.
class Judge {
 public:
  /// `op` and `target` must outlive it.
  Judge(const Operator& op, const Target& target, const Precision& precision,
        const reference::Tolerance& tolerance);

  /// One for each output. An output of another shape than the spec's is an Error, which `diagnostics`
  /// explains.
  [[nodiscard]] std::vector<report::CaseResult> results_of(const Sample& sample,
                                                           Diagnostics& diagnostics) const;

  /// For each output, the eps of the first ordinary case. Empty if there is none, or no other needs it.
  [[nodiscard]] std::vector<double> ordinary_eps(const std::vector<TestCase>& cases) const;

 private:
  [[nodiscard]] reference::Verdict verdict_on(const Sample& sample, std::size_t output,
                                              const Tensor& golden) const;

  const Operator& op_;
  const Target& target_;
  std::optional<DType> named_dtype_;
  reference::Tolerance tolerance_;
  std::shared_ptr<const reference::Oracle> gate_;
  /// Another one if a kernel keeps its constants wider than its tensors, as the golden then must.
  std::shared_ptr<const reference::Oracle> goldens_;
};

/// Diagnostics for the first few failed cases; a table shows the rest.
[[nodiscard]] Diagnostics gate_failures(const std::vector<report::CaseResult>& results, const Operator& op,
                                        const Target& target);

/// Runs and judges the selected cases, in each of the target's precisions or in `only`. Adds results and
/// diagnostics to `validation`, whose tolerance it applies.
void judge_cases(const Context& context, const Operator& op, const std::vector<TestCase>& cases,
                 report::Validation& validation, const std::optional<Precision>& only = {});

}  // namespace opsmith
