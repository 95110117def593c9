#include "graph/analysis/analysis.h"

#include <algorithm>

#include "base/tensor_limits.h"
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

/// Empty if an input has no static type, is too large or might be a shape or an axis, or if the operator
/// refuses zeros.
TensorMap results_for_zeros(const Draft& draft) try {
  TensorMap inputs;
  for (const auto& input : draft.graph().input()) {
    const std::optional<TensorType> type = as_static(decode_type("", input.type()));
    if (!type || !is_storable(*type)) return {};
    if (!is_float(type->dtype) && size_of(type->dtype) >= 4 && type->shape.size() <= 1) return {};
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

/// The type of a GroupQueryAttention's present keys and values, if its total length is a constant.
std::optional<TensorType> cache_type(const Draft& draft) {
  const onnx::NodeProto& node = draft.graph().node(0);
  const auto& inputs = draft.graph().input();
  const auto& constants = draft.graph().initializer();
  const auto operand = [&](int position) -> std::optional<TensorType> {
    const auto found = std::ranges::find(inputs, node.input(position), &onnx::ValueInfoProto::name);
    return found == inputs.end() ? std::nullopt : as_static(decode_type("", found->type()));
  };
  const auto count = [&](const std::string& name) {
    const auto found = std::ranges::find(node.attribute(), name, &onnx::AttributeProto::name);
    return std::max<std::int64_t>(1, found == node.attribute().end() ? 1 : found->i());
  };
  constexpr int kTotal = 6;
  if (node.input_size() <= kTotal) return std::nullopt;
  const auto total = std::ranges::find(constants, node.input(kTotal), &onnx::TensorProto::name);
  const std::optional<TensorType> queries = operand(0);
  const std::optional<TensorType> past = operand(3);
  if (total == constants.end() || !queries || queries->shape.size() != 3) return std::nullopt;
  if (!node.input(3).empty() && (!past || past->shape.size() != 4)) return std::nullopt;
  const std::optional<Tensor> decoded = decode_tensor(*total);
  const std::vector<double> lengths = decoded ? to_doubles(*decoded) : std::vector<double>{};
  if (lengths.size() != 1) return std::nullopt;
  const std::int64_t length = std::max(static_cast<std::int64_t>(lengths[0]), past ? past->shape[2] : 0);
  const std::int64_t heads = count("num_heads") + (node.input(1).empty() ? 2 * count("kv_num_heads") : 0);
  return TensorType{queries->dtype,
                    {queries->shape[0], count("kv_num_heads"), length, queries->shape[2] / heads}};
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
  // It trusts its lengths, and so reads beyond tensors that they do not suit.
  const bool is_grouped_attention = node.op_type() == "GroupQueryAttention";
  const std::optional<TensorType> cache = is_grouped_attention ? cache_type(draft) : std::nullopt;
  const TensorMap results = is_complete || is_grouped_attention || has_data_dependent_shapes(node)
                                ? TensorMap{}
                                : results_for_zeros(draft);

  std::vector<onnx::TypeProto> types;
  auto next = inferred.begin();
  for (const std::string& output : node.output()) {
    types.push_back(output.empty() ? onnx::TypeProto{} : encode_inferred(*next++));
    if (results.contains(output)) types.back() = encode_type(results.at(output).type);
    if (cache && !output.empty() && (types.size() == 2 || types.size() == 3))
      types.back() = encode_type(*cache);
  }
  return types;
}

}  // namespace opsmith::graph
