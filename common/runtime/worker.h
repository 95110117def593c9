#pragma once
#include <optional>
#include <vector>

#include "aie/sim/options.h"
#include "base/diagnostic.h"
#include "base/tensor.h"
#include "runtime/catalog.h"

// Runs models with custom nodes in a child process, so that no kernel can take opsmith down with it.
namespace opsmith::runtime {

struct ModelRun {
  fs::path model;
  TensorMap inputs;
  /// Inner tensors to return besides the outputs.
  std::vector<std::string> taps;
};

struct Job {
  /// A libopsmith_ops.so, and the catalog for it to use in place of the one beside it.
  fs::path library;
  fs::path catalog;
  aie::SimOptions options;
  /// 0 uses every core.
  int threads = 0;
  std::vector<ModelRun> runs;
};

struct RunResult {
  /// None if the run failed, or if an earlier one did: the worker stops at the first failure.
  std::optional<TensorMap> outputs;
  /// By the operator's "domain.op_type". What concerns no one operator is under "".
  std::map<std::string, Diagnostics> diagnostics;
  /// What counted kernels did, for aie::price_work.
  std::string counts;
  /// Whether the worker printed anything, in this run or another of the job.
  bool printed = false;
};

/// Writes `job` into the empty `folder`, where `opsmith-worker FOLDER` finds it.
void write_job(const Job& job, const fs::path& folder);

/// One result per run. Kernel prints go to standard error. Throws InputError if ONNX Runtime refuses a model
/// for a reason of its own.
[[nodiscard]] std::vector<RunResult> run_job(const Job& job, const fs::path& folder);

/// Where the worker finds a run's inputs, and leaves its results.
[[nodiscard]] inline fs::path run_folder(const fs::path& job, std::size_t index) {
  return job / ("run" + std::to_string(index));
}

}  // namespace opsmith::runtime
