#pragma once
#include <string>
#include <vector>

#include "graph/model.h"
#include "ort/session.h"

namespace opsmith::graph {

/// open_session for goldens. Long sums and variances are taken in float64, and a node for whose dtypes ONNX
/// Runtime has no kernel is computed in a wider type or by its function body. Throws ort::Failure.
[[nodiscard]] ort::Session open_precise_session(const Model& model,
                                                const std::vector<std::string>& taps = {});

}  // namespace opsmith::graph
