#pragma once
#include <optional>
#include <string>

#include "base/tensor.h"
#include "report/model_run.h"
#include "target/context.h"

namespace opsmith::flow {

struct RunRequest {
  /// As for MODEL=.
  std::string model;
  /// A folder or an npz file. Without one, the model's own inputs, or generated ones.
  std::optional<fs::path> inputs;
  /// The folder for outputs.npz. Without one, the run only looks for faults.
  std::optional<fs::path> outputs;
  /// Gets them too, if the run gives any.
  std::optional<TensorMap>* results = nullptr;
};

/// Runs a model with its custom operators, as they are, on the runner.
[[nodiscard]] report::ModelRun run_model(const Context& context, const RunRequest& request);

}  // namespace opsmith::flow
