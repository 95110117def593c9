#pragma once
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "base/cache.h"
#include "base/diagnostic.h"
#include "base/process.h"
#include "board/settings.h"
#include "graph/analysis/shapes.h"
#include "graph/rewrite/fixed_inputs.h"
#include "project/workspace.h"
#include "report/runner.h"

namespace opsmith {

/// How the user wants operators simulated.
struct SimSettings {
  /// Unset leaves it to the command: validate checks as many cases as fit its budget, the others none.
  std::optional<bool> memcheck;
  /// For one kernel call, and for a tiler on one instance.
  Seconds time_limit{10};
  /// 0 uses every core.
  int threads = 0;
  /// Builds kernels for a debugger, and keeps the worker's job.
  bool debug = false;
  /// The modes in which a core starts, by the target's own numbers.
  int rounding = 0;
  int saturation = 0;
  /// The column and row of the one core whose prints are shown, or of none if negative.
  std::optional<std::pair<int, int>> print_core;
  /// Buffers to write to build/dump/.
  std::vector<std::string> dump;
};

/// What a command has learnt of the vendor's tools and the board so far.
struct RunnerState {
  /// Guards the next two, for compiles side by side.
  std::mutex mutex;
  /// So that minutes are not spent twice on the same failure. By the contents' key.
  std::map<std::string, Diagnostics> failed_compiles;
  /// The versions of the vendor's packages.
  std::optional<std::string> toolchain;
  bool reached_board = false;
  /// Set once the board is lost, to what says so.
  std::optional<Diagnostic> lost_board;
};

/// What runs the operators, and how to reach it.
struct RunnerSettings {
  report::Runner kind = report::Runner::Sim;
  /// An activate script or a command prefix. Empty for the Python on the user's PATH.
  std::string vitis_env;
  /// How many compiles may run at once.
  int vitis_jobs = 4;
  /// The user's own compile of the model, to be taken in place of ours, and the file that it is of.
  std::optional<fs::path> vitis_cache;
  std::optional<fs::path> precompiled_model;
  board::Settings board;
  bool dry_run = false;
  /// Shared by all copies of a context.
  std::shared_ptr<RunnerState> state = std::make_shared<RunnerState>();
};

class Target;

/// What every command works in.
struct Context {
  project::Workspace workspace;
  /// From the command line; these prevail over a model's own.
  std::optional<fs::path> vitis_config;
  graph::Dims dims;
  graph::FixedValues fixed;
  std::vector<fs::path> references;
  /// The model's folder under models/. Empty leaves it to the name of the model's file.
  std::string model_name;
  /// The user's own file of what the NPU supports.
  std::optional<fs::path> support;
  /// All that there are, the default first.
  std::vector<std::shared_ptr<const Target>> targets;
  /// One of those. Null leaves it to the operator, which means its first.
  const Target* target = nullptr;
  SimSettings sim;
  RunnerSettings runner;
  /// Lets outputs replace files that are not opsmith's own; see base/overwrite.h.
  bool force = false;
  /// Told what is about to take a while.
  std::function<void(const std::string&)> progress = [](const std::string& /*step*/) {};

  [[nodiscard]] Cache cache() const { return Cache(workspace.cache_folder()); }
};

[[nodiscard]] inline Context on_simulator(Context context) {
  context.runner.kind = report::Runner::Sim;
  return context;
}

[[nodiscard]] inline Context without_prints(Context context) {
  context.sim.print_core = {-1, -1};
  return context;
}

[[nodiscard]] inline Context without_progress(Context context) {
  context.progress = [](const std::string& /*step*/) {};
  return context;
}

}  // namespace opsmith
