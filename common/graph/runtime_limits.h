#pragma once
#include <string>

namespace opsmith::graph {

/// The newest that ONNX Runtime 1.24 loads. The onnx package stamps newer ones on whatever it makes.
inline constexpr int kRuntimeOpset = 25;

/// Whether this is a standard operator for which ONNX Runtime has no kernel at all.
[[nodiscard]] bool is_beyond_runtime(const std::string& op_type, int opset);

}  // namespace opsmith::graph
