#include "graph/missing_kernels.h"

#include <onnx/defs/schema.h>

#include <set>

#include "graph/analysis/analysis.h"
#include "graph/analysis/shapes.h"
#include "graph/spec/spec.h"
#include "graph/surgery/adapter.h"

namespace opsmith::graph {
namespace {

using NodeProtos = std::vector<onnx::NodeProto>;

/// The types in which values of `dtype` can be computed and cast back. Integers first, since they wrap alike.
std::vector<DType> wider_types(DType dtype) {
  using enum DType;
  if (is_float(dtype)) return {dtype == Float32 ? Float64 : Float32};
  if (size_of(dtype) <= 2) return {Int32, Int64, UInt32, Float32};
  return {Int64, UInt64, Float64};
}

/// Whether ONNX Runtime loads `nodes`, which stand for the model's node `original`.
bool is_loadable(const Model& model, const Node& original, const NodeProtos& nodes) {
  Draft draft = empty_like(model.data().draft, "node");
  draft.graph().mutable_node()->Add(nodes.begin(), nodes.end());
  carry_functions(draft, model.data());
  const std::vector<std::string> reads = reads_of(original);
  for (const std::string& input : std::set(reads.begin(), reads.end()))
    *draft.graph().add_input() = named_type(input, model.data().analysis().type(input));
  for (const std::string& output : original.outputs) {
    if (!output.empty()) draft.graph().add_output()->set_name(output);
  }
  try {
    static_cast<void>(load_draft(std::move(draft), {}));
    return true;
  } catch (const ort::Failure&) {
    return false;
  }
}

/// The name of the type constraint, such as "T", of operand or result number `position`.
const std::string& constraint_of(const std::vector<onnx::OpSchema::FormalParameter>& formals, int position) {
  return formals.at(std::min<std::size_t>(position, formals.size() - 1)).GetTypeStr();
}

/// The node between casts, with `wide` for the tensors that are of one type with operand number `operand`.
NodeProtos between_casts(onnx::NodeProto node, const onnx::OpSchema& schema, int operand, DType narrow,
                         DType wide, FreshNames& names) {
  const std::string& constraint = constraint_of(schema.inputs(), operand);
  NodeProtos nodes;
  for (int i = 0; i < node.input_size(); ++i) {
    if (node.input(i).empty() || constraint_of(schema.inputs(), i) != constraint) continue;
    nodes.push_back(cast_node(node.input(i), names.take(node.input(i) + "/wide"), wide));
    node.set_input(i, nodes.back().output(0));
  }
  for (int i = 0; i < node.output_size(); ++i) {
    if (node.output(i).empty() || constraint_of(schema.outputs(), i) != constraint) continue;
    nodes.push_back(cast_node(names.take(node.output(i) + "/wide"), node.output(i), narrow));
    node.set_output(i, nodes.back().input(0));
  }
  nodes.push_back(std::move(node));
  return nodes;
}

std::optional<NodeProtos> in_wider_type(const Model& model, NodeIndex index, FreshNames& names) {
  const Node& node = model.nodes()[index];
  const onnx::OpSchema* schema = onnx::OpSchemaRegistry::Schema(node.op_type, model.opset(), node.domain);
  for (int operand = 0; schema != nullptr && operand < std::ssize(node.inputs); ++operand) {
    const std::optional<DType> narrow = value_info(model, node.inputs[operand]).dtype;
    for (const DType wide : narrow ? wider_types(*narrow) : std::vector<DType>{}) {
      NodeProtos nodes =
          between_casts(model.data().node_proto(index), *schema, operand, *narrow, wide, names);
      if (is_loadable(model, node, nodes)) return nodes;
    }
  }
  return std::nullopt;
}

}  // namespace

bool lacks_kernel(const Model& model, NodeIndex index) {
  return !is_loadable(model, model.nodes()[index], {model.data().node_proto(index)});
}

onnx::NodeProto cast_node(const std::string& from, const std::string& to, DType dtype) {
  return make_node("Cast", {from}, to, {{"to", static_cast<std::int64_t>(dtype)}});
}

Model with_wider_types(const Model& model, const std::function<bool(NodeIndex)>& is_wanted) {
  Draft draft = model.data().draft;
  draft.graph().clear_node();
  FreshNames names(model);
  for (NodeIndex index = 0; index < model.nodes().size(); ++index) {
    const NodeProtos nodes = (is_wanted(index) ? in_wider_type(model, index, names) : std::nullopt)
                                 .value_or(NodeProtos{model.data().node_proto(index)});
    draft.graph().mutable_node()->Add(nodes.begin(), nodes.end());
  }
  return finish(std::move(draft));
}

Model with_missing_kernels_replaced(const Model& model) {
  const Model expanded = expand_functions(model, [&](const Node& node) {
    const std::optional<NodeIndex> index = model.producer(node.outputs.at(0));
    return index && model.nodes()[*index].op_type == node.op_type && lacks_kernel(model, *index);
  });
  return with_wider_types(expanded, [&](NodeIndex index) { return lacks_kernel(expanded, index); });
}

}  // namespace opsmith::graph
