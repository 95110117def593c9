#pragma once
#include "graph/model.h"

// Private to this module: a model in another opset. ONNX's own converter needs every weight in the message.
namespace opsmith::graph {

/// Empty if that opset cannot say the same.
[[nodiscard]] std::optional<Model> with_opset(const Model& model, int opset);

/// The model in the lowest opset from 20 to 22 that can hold it. Empty if that is not below its own.
[[nodiscard]] std::optional<Model> with_vendors_opset(const Model& model);

/// The same for opset 18, at which CANN's support ends.
[[nodiscard]] std::optional<Model> with_opset_of_cann(const Model& model);

}  // namespace opsmith::graph
