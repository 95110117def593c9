#pragma once
#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <string>
#include <vector>

#include "base/diagnostic.h"
#include "base/files.h"
#include "base/tensor.h"
#include "report/document.h"

namespace opsmith::report {

/// What an Ascend operator is expected to take for one call.
struct AscendEstimate {
  double us = 0;
  /// Its tensors, each moved once at the global memory's bandwidth.
  double floor_us = 0;
  /// "launch", "memory", "copies" or "vector"
  std::string bottleneck;
  std::int64_t cores = 0;
  std::int64_t ub_bytes = 0;
};

/// For one call, from a device's profiler.
struct TwoPathTimes {
  double custom_us = 0;
  double baseline_us = 0;

  [[nodiscard]] double speedup() const { return baseline_us / custom_us; }
};

struct AscendCaseProfile {
  std::string name;
  std::vector<Shape> input_shapes;
  DType dtype = DType::Float32;
  AscendEstimate estimate;
  std::optional<TwoPathTimes> measured;
};

struct AscendProfile {
  std::string name;
  std::string device;
  /// For each dtype, smallest first.
  std::vector<AscendCaseProfile> cases;
  /// What the estimate rests on, a sentence each.
  std::vector<std::string> assumptions;
  /// "the built-in torch.softmax"
  std::string baseline;
  /// Holds the cases and the script for a device.
  fs::path device_folder;
  Diagnostics diagnostics;

  [[nodiscard]] bool ok() const { return !has_errors(diagnostics); }
};

/// The estimate, and the two-path report if a case was measured.
[[nodiscard]] Document to_document(const AscendProfile& profile);
void to_json(nlohmann::json& json, const AscendProfile& profile);

}  // namespace opsmith::report
