#pragma once
#include <nlohmann/json_fwd.hpp>
#include <string>
#include <vector>

#include "base/diagnostic.h"
#include "base/files.h"
#include "base/tensor.h"
#include "report/document.h"
#include "report/runner.h"

namespace opsmith::report {

struct CustomNodeSummary {
  /// "domain.name"
  std::string type;
  /// The tensor that it produces, since such nodes seldom have names.
  std::string output;
  std::vector<TensorType> input_types;
  TensorType output_type;
  /// Of its plan, and 0 if it has none. Phases and calls are those of the first stamp and one of its cores.
  int stamps = 0;
  int phases = 0;
  std::int64_t calls = 0;
};

/// A model's custom nodes, planned, compiled and simulated: the result of `check` and of `run`.
struct ModelRun {
  std::string model;
  std::string device;
  std::vector<CustomNodeSummary> nodes;
  bool memory_checked = false;
  /// Empty if no outputs were written.
  fs::path outputs;
  Diagnostics diagnostics;
  RanOn ran_on;
  std::optional<Measurement> measured;

  [[nodiscard]] bool ok() const { return !has_errors(diagnostics); }
};

[[nodiscard]] Document to_document(const ModelRun& run);
void to_json(nlohmann::json& json, const ModelRun& run);

}  // namespace opsmith::report
