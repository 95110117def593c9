#pragma once
#include <functional>
#include <string>

#include "aie/vitis/project.h"
#include "base/cache.h"
#include "base/diagnostic.h"

// Starting the driver in the user's environment.
namespace opsmith::aie::vitis {

struct Environment {
  /// A file for bash to source, or else a command prefix. Empty for neither.
  std::string entry;
  /// The user's PATH.
  std::string search_path;
};

/// The bash command that has the driver in `folder` do `action`.
[[nodiscard]] std::string driver_command(const Environment& environment, const fs::path& folder,
                                         const std::string& action);

/// The same for a board, in the job's folder. The profile ends up in out/.
[[nodiscard]] std::string board_command(const std::string& action);

/// Returns all that it printed.
[[nodiscard]] std::string run_driver(const Environment& environment, const fs::path& folder,
                                     const std::string& action);

struct Toolchain {
  /// "flexml 1.0, onnx 1.17, ..."
  std::string versions;
  /// Changes with the installation.
  std::string identity;
};

/// Throws InputError VAI001 if the environment lacks Vitis AI.
[[nodiscard]] Toolchain find_toolchain(const Environment& environment, const Cache& cache);

struct Compiled {
  /// <cache_dir>/<cache_key>. Not to be written to.
  fs::path folder;
  /// Warnings and notes.
  Diagnostics diagnostics;
};

/// Of all that a compile reads.
[[nodiscard]] std::string content_key(const Project& project);

/// Compiles, unless `cache` has the same contents compiled by the same toolchain. Either way the log is
/// written to `log`. Throws CheckError, and keeps only the log, if the evidence shows a failure.
[[nodiscard]] Compiled compile(const Environment& environment, const std::string& toolchain_identity,
                               const Project& project, const Cache& cache, const fs::path& log,
                               const std::function<void()>& before_compiling);

/// The user's own compile: `folder` is a cache_dir with one key, or a key's folder.
/// Throws InputError VAI010 if it cannot serve the runner, and CheckError if it shows a failure.
[[nodiscard]] Compiled adopt_cache(const fs::path& folder, const Project& project);

}  // namespace opsmith::aie::vitis
