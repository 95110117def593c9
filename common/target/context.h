#pragma once
#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "aie/sim/options.h"
#include "base/cache.h"
#include "base/diagnostic.h"
#include "base/process.h"
#include "board/settings.h"
#include "graph/analysis/shapes.h"
#include "project/workspace.h"
#include "report/runner.h"

namespace opsmith::flow {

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
  /// Starting modes, prints and dumps. The rest is filled in from the above.
  aie::SimOptions options;
};

/// What a command has learnt of the vendor's tools and the board so far.
struct RunnerState {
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
  /// The user's own compile of the model, to be taken in place of ours, and the file that it is of.
  std::optional<fs::path> vitis_cache;
  std::optional<fs::path> precompiled_model;
  board::Settings board;
  bool dry_run = false;
  /// Shared by all copies of a context.
  std::shared_ptr<RunnerState> state = std::make_shared<RunnerState>();
};

/// Whose NPU operators are made for.
enum class Vendor { Aie, Ascend };

/// What every command works in.
struct Context {
  project::Workspace workspace;
  /// From the command line; these prevail over a model's own.
  std::optional<fs::path> vitis_config;
  graph::Dims dims;
  /// Unset leaves it to the operator: the first of its targets.
  std::optional<Vendor> target;
  SimSettings sim;
  RunnerSettings runner;
  /// Lets outputs replace files that are not opsmith's own; see base/overwrite.h.
  bool force = false;
  /// Told what is about to take a while.
  std::function<void(const std::string&)> progress = [](const std::string& /*step*/) {};

  [[nodiscard]] Cache cache() const { return Cache(workspace.cache_folder()); }
};

}  // namespace opsmith::flow
