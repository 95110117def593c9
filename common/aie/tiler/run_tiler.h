#pragma once
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "aie/plan/plan.h"
#include "aie/tiler/knobs.h"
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
  /// For each instance. Once one has run out of time, the rest share as much again.
  Seconds time_limit{10};
  /// Without one, lines are shown as they are.
  LineMap line_map;
  /// For a tuner's candidates: they share one fork for as long as it survives, and keep no log.
  bool is_search = false;
};

struct TilerResult {
  /// Present whenever the tiler ran to its end, even if the plan breaks a rule.
  std::optional<Plan> plan;
  /// What stopped the tiler, or what check_plan found.
  Diagnostics diagnostics;
  /// What the tiler printed.
  std::string log;
  /// What the tiler declares. Only the first result of a search has it.
  KnobSpace knobs;
};

/// One result per instance. One Python process starts, and forks for each of them, so that nothing a tiler
/// does for one instance reaches another. Throws InputError IO001 if the tiler cannot be read.
[[nodiscard]] std::vector<TilerResult> run_tiler(const TilerJob& job);

}  // namespace opsmith::aie
