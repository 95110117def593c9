#pragma once
#include "report/validation.h"

namespace opsmith::report {

/// Tensors judged against those of a reference.
struct Comparison {
  reference::Tolerance tolerance;
  /// One per tensor. One that is missing or has another shape is an Error.
  std::vector<CaseResult> tensors;
  Diagnostics diagnostics;

  [[nodiscard]] bool ok() const { return !has_errors(diagnostics); }
};

[[nodiscard]] Document to_document(const Comparison& comparison);
void to_json(nlohmann::json& json, const Comparison& comparison);

}  // namespace opsmith::report
