#pragma once
#include <algorithm>
#include <nlohmann/json_fwd.hpp>
#include <string>
#include <vector>

#include "aie/cost/advice.h"
#include "base/diagnostic.h"
#include "report/document.h"
#include "report/runner.h"

namespace opsmith::report {

/// What a spec asks of the device at one shape, whatever kernel does it.
struct Floor {
  /// Its tensors in the device's types, each moved once.
  double bytes = 0;
  double macs = 0;
  /// Of all the stamps that the device has.
  double bytes_per_us = 0;
  double macs_per_us = 0;

  [[nodiscard]] double us() const { return std::max(bytes / bytes_per_us, macs / macs_per_us); }
};

/// One operator at one shape. Every time but `measured_us` is an estimate.
struct CaseProfile {
  std::string name;
  std::vector<Shape> input_shapes;
  /// The output's.
  Shape shape;
  double estimate_us = 0;
  Floor floor;
  /// The spec's nodes run one by one, each at its own floor.
  double nodes_us = 0;
  /// "DDR", "channel", "compute" or "latency"
  std::string bottleneck;
  /// Most gain first.
  std::vector<aie::Advice> advice;

  aie::Plan plan;
  aie::KernelWork work;
  aie::Timeline timeline;
  /// On a board.
  std::optional<double> measured_us;
};

struct Profile {
  std::string name;
  std::string device;
  /// Smallest first.
  std::vector<CaseProfile> cases;
  Diagnostics diagnostics;

  [[nodiscard]] bool ok() const { return !has_errors(diagnostics); }
};

/// One row per case.
[[nodiscard]] Table estimate_table(const std::vector<CaseProfile>& cases);

[[nodiscard]] Document to_document(const Profile& profile);

/// Without plan, work and timeline.
void to_json(nlohmann::json& json, const CaseProfile& profile);
void to_json(nlohmann::json& json, const Profile& profile);

}  // namespace opsmith::report
