#pragma once
#include <string>
#include <vector>

#include "report/tuning.h"
#include "target/operator.h"

namespace opsmith::flow {

/// With neither: the shapes that models use, or else those of the largest cases; and all that are stored.
struct TuneOptions {
  std::vector<std::string> cases;
  /// Each has a shape for every input of the spec.
  std::vector<std::vector<Shape>> shapes;
};

/// Tunes the operator shape by shape, and brings its tuning.yaml and `op.tuning` up to date for them.
/// Throws CheckError, and changes nothing, if the operator fails with its tiler's defaults.
[[nodiscard]] report::Tuning tune(const Context& context, Operator& op, const TuneOptions& options = {});

}  // namespace opsmith::flow
