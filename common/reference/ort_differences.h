#pragma once
#include <optional>
#include <string>

#include "graph/model.h"

namespace opsmith::reference {

struct OrtDifference {
  std::string why;
  std::string fix;
};

/// Why an operator can pass the gate and still give other results than its nodes do in ONNX Runtime, if its
/// spec shows a known cause.
[[nodiscard]] std::optional<OrtDifference> ort_difference(const graph::Model& spec);

}  // namespace opsmith::reference
