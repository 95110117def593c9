#pragma once
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "aie/plan/plan.h"
#include "aie/tiler/operator_config.h"
#include "base/diagnostic.h"
#include "base/process.h"

namespace opsmith::aie {

/// Gives the "file:line" to show for a line of the tiler that ran.
using LineMap = std::function<std::string(const fs::path& file, int line)>;

struct TilerJob {
  OperatorConfig config;
  /// The file to run, which may be a bundle made from `config.tiling`.
  fs::path tiler;
  Device device;
  std::vector<Instance> instances;
  /// For each instance.
  Seconds time_limit{10};
  /// Without one, lines are shown as they are.
  LineMap line_map;
};

struct TilerResult {
  /// Present whenever the tiler ran to its end, even if the plan breaks a rule.
  std::optional<Plan> plan;
  /// What stopped the tiler, or what check_plan found.
  Diagnostics diagnostics;
  /// What the tiler printed.
  std::string log;
};

/// One result per instance. One Python process serves them all, each with a fresh copy of the tiler's module.
/// A tiler that ends that process, or runs out of time, fails that instance alone.
[[nodiscard]] std::vector<TilerResult> run_tiler(const TilerJob& job);

}  // namespace opsmith::aie
