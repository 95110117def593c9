#pragma once
#include <optional>
#include <string>

#include "graph/model.h"

// MaxUnpool puts each value where a MaxPool found its maximum, and a near tie there moves it within its
// window.
namespace opsmith::reference {

/// That MaxPool's input, if the output is such a MaxUnpool's, and the windows lie side by side.
[[nodiscard]] std::optional<std::string> tensor_pooled_for(const graph::Model& model,
                                                           const std::string& output);

/// `actual` with each value that a near tie in `pooled` has moved back in the original's place.
[[nodiscard]] Tensor in_original_places(const graph::Model& model, const std::string& output,
                                        const Tensor& actual, const Tensor& expected, const Tensor& pooled);

}  // namespace opsmith::reference
