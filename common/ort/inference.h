#pragma once
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/tensor.h"

namespace opsmith::ort {

struct InferredType {
  /// Empty for anything but a tensor of numbers.
  std::optional<DType> dtype;
  /// Empty if the rank is unknown. An extent that is not known is negative.
  std::optional<Shape> shape;
  /// One per axis; empty where there is none.
  std::vector<std::string> symbols;
};

/// What ONNX Runtime's own inference, which knows its contrib operators, says of a model's outputs.
/// Empty if it cannot load the model.
[[nodiscard]] std::vector<InferredType> infer_outputs(std::string_view model);

}  // namespace opsmith::ort
