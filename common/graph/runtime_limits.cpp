#include "graph/runtime_limits.h"

#include <onnx/defs/schema.h>

#include "graph/spec/own_bodies.h"

namespace opsmith::graph {

bool is_beyond_runtime(const std::string& op_type, int opset) {
  const onnx::OpSchema* schema = onnx::OpSchemaRegistry::Schema(op_type, opset);
  return has_own_body(op_type) || (schema != nullptr && schema->SinceVersion() > kRuntimeOpset);
}

}  // namespace opsmith::graph
