#pragma once
#include <string>

#include "graph/model.h"

namespace opsmith::graph {

/// The newest that ONNX Runtime 1.24 loads. The onnx package stamps newer ones on whatever it makes.
inline constexpr int kRuntimeOpset = 25;

/// Whether `opset` has a definition of this operator that kRuntimeOpset lacks.
[[nodiscard]] bool is_newer_than_runtime(const std::string& op_type, int opset,
                                         const std::string& domain = "");

/// Whether stock ONNX Runtime cannot run this standard node on the CPU: at all, rightly, or with its dtypes.
[[nodiscard]] bool lacks_cpu_kernel(const Model& model, NodeIndex index);

}  // namespace opsmith::graph
