#pragma once
#include <optional>
#include <vector>

#include "flow/model.h"
#include "report/release.h"

namespace opsmith::flow {

struct ReleaseOptions {
  /// In place of build/release/<model>.
  std::optional<fs::path> folder;
  /// These three prevail over the model's release.yaml.
  std::optional<std::vector<project::ReleaseOperator>> operators;
  std::optional<fs::path> inputs;
  std::optional<double> least_similarity;
};

/// Validates every listed operator, stitches them in, verifies the result and packages it. The release
/// appears whole, and only if all of that passed; otherwise an earlier one stays as it was.
[[nodiscard]] report::Release release(const Context& context, const OpenModel& opened,
                                      const ReleaseOptions& options = {});

}  // namespace opsmith::flow
