#pragma once
#include <string>
#include <vector>

#include "aie/target/run/custom_nodes.h"
#include "target/operator.h"
#include "reference/oracle.h"
#include "report/validation.h"

namespace opsmith::flow {

/// What an operator made of some inputs.
struct Sample {
  std::string name;
  /// Both in the spec's order.
  std::vector<Tensor> inputs;
  std::vector<Tensor> outputs;
  /// The node that ran, if it is an AIE one, to tell which core produced an element.
  const BuiltNode* node = nullptr;
  /// For inputs from which no eps should be taken: an ordinary case's, per output.
  std::vector<double> eps;
  /// If given, these stand in for the oracle's, and nothing is excused.
  std::vector<Tensor> goldens;
};

/// With the shape, the status and the histogram that go with it.
void set_verdict(report::CaseResult& result, const Tensor& actual, const Tensor& golden,
                 const reference::Verdict& verdict);

/// The gate on each output of a sample.
[[nodiscard]] std::vector<report::CaseResult> judge(const reference::Oracle& oracle, const Operator& op,
                                                    const reference::Tolerance& tolerance,
                                                    const Sample& sample);

/// Diagnostics for the first few failed cases; a table shows the rest.
[[nodiscard]] Diagnostics gate_failures(const std::vector<report::CaseResult>& results, const Operator& op);

/// Adds what was found in the case `name` to `all`. A fault that an earlier case has shown is left out.
void add_findings_of_case(const std::string& name, Diagnostics found, Diagnostics& all);

[[nodiscard]] std::vector<Shape> shapes_of(const std::vector<Tensor>& tensors);

}  // namespace opsmith::flow
