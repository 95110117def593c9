#include "report/comparison.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "base/text.h"

namespace opsmith::report {
namespace {

std::string deciding_rule(const reference::Tolerance& tolerance) {
  if (tolerance.rtol || tolerance.atol) {
    const reference::AllClose defaults;
    return sformat("AMD's rule, rtol {} and atol {}", tolerance.rtol.value_or(defaults.rtol),
                   tolerance.atol.value_or(defaults.atol));
  }
  const double threshold = reference::threshold_of(DType::BFloat16);
  return sformat("the gate for bfloat16, MERE < {:.1e} and MARE < {:.1e}{}", threshold, 10 * threshold,
                 tolerance.strict ? ", with the strict eps of 1e-7" : "");
}

}  // namespace

Document to_document(const Comparison& comparison) {
  Table table = case_table(comparison.tensors);
  table.header[0] = "tensor";
  table.header[1] = "shape";
  const auto passed = std::ranges::count(comparison.tensors, CaseResult::Status::Passed, &CaseResult::status);
  return {table, Paragraph{sformat("{}: {} of {} passed {}", comparison.ok() ? "PASSED" : "FAILED", passed,
                                   counted(comparison.tensors.size(), "tensor"),
                                   deciding_rule(comparison.tolerance))}};
}

void to_json(nlohmann::json& json, const Comparison& comparison) {
  json = {{"ok", comparison.ok()}, {"tensors", comparison.tensors}, {"diagnostics", comparison.diagnostics}};
  for (nlohmann::json& tensor : json["tensors"]) {
    for (const char* of_operators : {"input_shapes", "producers", "memory_checked"})
      tensor.erase(of_operators);
  }
}

}  // namespace opsmith::report
