#include "graph/runtime_limits.h"

#include <onnx/defs/schema.h>

#include <algorithm>

#include "graph/analysis/node_facts.h"
#include "graph/analysis/shapes.h"
#include "graph/missing_kernels.h"
#include "graph/spec/own_bodies.h"

namespace opsmith::graph {

bool is_newer_than_runtime(const std::string& op_type, int opset, const std::string& domain) {
  const onnx::OpSchema* schema = onnx::OpSchemaRegistry::Schema(op_type, opset, domain);
  return schema != nullptr && schema->SinceVersion() > kRuntimeOpset;
}

bool lacks_cpu_kernel(const Model& model, NodeIndex index) {
  const Node& node = model.nodes()[index];
  if (!operator_versions(model, node)) return false;
  if (has_own_body(model, index) || is_newer_than_runtime(node.op_type, model.opset())) return true;
  const std::vector<std::string> reads = reads_of(node);
  const auto is_typed = [&](const std::string& tensor) { return static_type(model, tensor).has_value(); };
  return std::ranges::all_of(reads, is_typed) && lacks_kernel(model, index);
}

}  // namespace opsmith::graph
