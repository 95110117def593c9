#pragma once
#include <string>
#include <vector>

#include "target/context.h"
#include "report/tuning.h"

namespace opsmith::flow {

/// With neither: the shapes that models use, or else those of the largest cases; and all that are stored.
struct TuneOptions {
  std::vector<std::string> cases;
  /// Each has a shape for every input of the spec.
  std::vector<std::vector<Shape>> shapes;
};

/// Tunes the operator shape by shape, and brings its tuning.yaml up to date for them.
/// Throws CheckError, and changes nothing, if the operator fails with its tiler's defaults.
[[nodiscard]] report::Tuning tune(const Context& context, const std::string& name,
                                  const TuneOptions& options = {});

}  // namespace opsmith::flow
