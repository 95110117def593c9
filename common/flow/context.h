#pragma once
#include <functional>
#include <optional>
#include <string>

#include "aie/sim/options.h"
#include "base/cache.h"
#include "base/process.h"
#include "graph/shapes.h"
#include "project/workspace.h"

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

/// What every command works in.
struct Context {
  project::Workspace workspace;
  /// From the command line; these prevail over a model's own.
  std::optional<fs::path> vitis_config;
  graph::Dims dims;
  SimSettings sim;
  /// Told what is about to take a while.
  std::function<void(const std::string&)> progress = [](const std::string& /*step*/) {};

  [[nodiscard]] Cache cache() const { return Cache(workspace.cache_folder()); }
};

}  // namespace opsmith::flow
