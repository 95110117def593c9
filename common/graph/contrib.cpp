#include "graph/contrib.h"

#include <algorithm>

#include "ort/inference.h"

namespace opsmith::graph {
namespace {

onnx::TypeProto encode_inferred(const ort::InferredType& inferred) {
  if (!inferred.dtype) return {};
  onnx::TypeProto type = encode_type({*inferred.dtype, inferred.shape.value_or(Shape{})});
  auto& tensor = *type.mutable_tensor_type();
  if (!inferred.shape) tensor.clear_shape();
  for (int axis = 0; axis < tensor.shape().dim_size(); ++axis) {
    auto& dim = *tensor.mutable_shape()->mutable_dim(axis);
    if (dim.dim_value() >= 0) continue;
    dim.clear_dim_value();
    if (!inferred.symbols[axis].empty()) dim.set_dim_param(inferred.symbols[axis]);
  }
  return type;
}

/// Empty if an input has no static type or might be a shape or an axis, or if the operator refuses zeros.
TensorMap results_for_zeros(const Draft& draft) try {
  TensorMap inputs;
  for (const auto& input : draft.graph().input()) {
    const std::optional<TensorType> type = as_static(decode_type("", input.type()));
    if (!type || (!is_float(type->dtype) && size_of(type->dtype) >= 4 && type->shape.size() <= 1)) return {};
    inputs[input.name()] = zeros(*type);
  }
  return open_draft(draft, {}).run(inputs);
} catch (const ort::Failure&) {
  return {};
}

/// One run says nothing of the next for these.
bool has_data_dependent_shapes(const onnx::NodeProto& node) {
  const std::string& type = node.op_type();
  return type == "Unique" || type == "RemovePadding" || type == "Range" || type.ends_with("Search");
}

}  // namespace

std::vector<onnx::TypeProto> types_from_runtime(Draft draft) {
  const onnx::NodeProto& node = draft.graph().node(0);
  for (const std::string& output : node.output()) {
    if (!output.empty()) draft.graph().add_output()->set_name(output);
  }
  lower_versions(draft);
  const std::vector<ort::InferredType> inferred = ort::infer_outputs(serialize_draft(draft));
  if (inferred.empty()) return {};
  const bool is_complete = std::ranges::all_of(inferred, [](const ort::InferredType& type) {
    return as_static(decode_type("", encode_inferred(type))).has_value();
  });
  const TensorMap results =
      is_complete || has_data_dependent_shapes(node) ? TensorMap{} : results_for_zeros(draft);

  std::vector<onnx::TypeProto> types;
  auto next = inferred.begin();
  for (const std::string& output : node.output()) {
    types.push_back(output.empty() ? onnx::TypeProto{} : encode_inferred(*next++));
    if (results.contains(output)) types.back() = encode_type(results.at(output).type);
  }
  return types;
}

}  // namespace opsmith::graph
