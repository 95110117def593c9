#pragma once
#include <set>
#include <string>
#include <vector>

#include "graph/model.h"

namespace opsmith::graph {

/// The newest that ONNX Runtime 1.24 loads. The onnx package stamps newer ones on whatever it makes.
inline constexpr int kRuntimeOpset = 25;

/// Whether `opset` has a definition of this operator that kRuntimeOpset lacks.
[[nodiscard]] bool is_newer_than_runtime(const std::string& op_type, int opset,
                                         const std::string& domain = "");

/// Those standard nodes of `nodes` that stock ONNX Runtime cannot run on the CPU: at all, rightly, or with
/// their dtypes.
[[nodiscard]] std::set<NodeIndex> without_cpu_kernel(const Model& model, const std::vector<NodeIndex>& nodes);

}  // namespace opsmith::graph
