#pragma once
#include <nlohmann/json_fwd.hpp>
#include <string>
#include <vector>

#include "base/files.h"
#include "report/validation.h"

namespace opsmith::report {

/// One place in a model where an operator stands in.
struct ReleasedInstance {
  /// Words that select the nodes it replaced.
  std::vector<std::string> nodes;
  /// The gate on the activations and weights that it gets in the stitched model, for each of its outputs.
  std::vector<CaseResult> results;
};

struct ReleasedOperator {
  /// "domain.name"
  std::string type;
  Validation validation;
  std::vector<ReleasedInstance> instances;
};

struct OutputMatch {
  std::string name;
  /// The cosine to the original's output; for integers, the share that agrees.
  double similarity = 0;
  bool passed = false;
};

struct Release {
  std::string model;
  std::string device;
  /// Where it is, if it was made.
  fs::path folder;
  std::vector<ReleasedOperator> operators;
  double least_similarity = 0;
  std::vector<OutputMatch> outputs;
  /// How the released vitisai_config.json differs from the user's.
  std::vector<std::string> config_changes;
  Diagnostics diagnostics;

  [[nodiscard]] bool ok() const { return !has_errors(diagnostics); }
};

/// A few lines for the terminal.
[[nodiscard]] Document to_document(const Release& release);
/// report.md
[[nodiscard]] Document to_full_document(const Release& release);

void to_json(nlohmann::json& json, const Release& release);

}  // namespace opsmith::report
