#pragma once
#include <nlohmann/json_fwd.hpp>
#include <string>
#include <vector>

#include "base/diagnostic.h"
#include "report/document.h"

namespace opsmith::report {

/// A step of an operator, or a kernel function that belongs to none. Phases and times are the slowest
/// stamp's.
struct SplitStep {
  std::string family;
  /// Empty for a view, which has no kernel.
  std::string function;
  /// One assignment per line.
  std::vector<std::string> computes;
  std::vector<std::string> reads;
  std::string writes;
  std::size_t phases = 0;
  std::int64_t ddr_bytes = 0;
  double estimate_us = 0;
};

/// How an operator's work is split into phases at one shape. Every time is an estimate.
struct Split {
  std::string name;
  std::string device;
  /// "float32[1,128] x"
  std::vector<std::string> inputs;
  /// Whose shapes those are, as in "the model's shapes".
  std::string shapes_from;
  /// If not, the times are of transfers and the starts of phases alone.
  bool counts_kernels = false;
  std::size_t stamps = 0;
  std::vector<SplitStep> steps;
  double estimate_us = 0;
  double floor_us = 0;
  double nodes_us = 0;
  Diagnostics diagnostics;

  [[nodiscard]] bool ok() const { return !has_errors(diagnostics); }
};

/// The steps and the totals, for design.md.
[[nodiscard]] Document split_section(const Split& split);

/// As the result of a dry run.
[[nodiscard]] Document to_document(const Split& split);
void to_json(nlohmann::json& json, const Split& split);

}  // namespace opsmith::report
