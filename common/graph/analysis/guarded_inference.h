#pragma once
#include <onnx/defs/schema.h>

#include <stdexcept>

// Private to this module. ONNX's inference functions, and ONNX Runtime's copies of them, crash on some
// invalid nodes.
namespace opsmith::graph {

/// Why such a node is invalid. It is no std::runtime_error, since ONNX swallows those within a body.
struct InferenceHazard : std::invalid_argument {
  using std::invalid_argument::invalid_argument;
};

/// Calls the schema's inference function, which it must have, or throws InferenceHazard.
void infer_guarded(const onnx::OpSchema& schema, onnx::InferenceContext& context);

/// ONNX's schemas with that guard, for its inference of whole graphs, bodies and functions.
[[nodiscard]] const onnx::ISchemaRegistry* guarded_schemas();

}  // namespace opsmith::graph
