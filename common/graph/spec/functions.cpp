#include "graph/spec/spec.h"

#include <onnx/defs/schema.h>

#include <algorithm>

#include "graph/analysis/analysis.h"
#include "graph/spec/own_bodies.h"
#include "graph/surgery/adapter.h"

namespace opsmith::graph {
namespace {

bool is_cast_like(const std::string& op_type) {
  return op_type == "CastLike";
}

/// Whether the model's opset has every operator of the body.
bool can_be_written_in(const onnx::FunctionProto& body, int opset) {
  return std::ranges::all_of(body.node(), [&](const onnx::NodeProto& node) {
    return is_cast_like(node.op_type()) || onnx::OpSchemaRegistry::Schema(node.op_type(), opset) != nullptr;
  });
}

std::optional<onnx::FunctionProto> function_body(const Model& model, NodeIndex index,
                                                 const onnx::OpSchema& schema) {
  const onnx::NodeProto& call = model.data().node_proto(index);
  if (has_own_body(model, index)) return own_body(model, index);
  const std::vector<int> versions = schema.context_dependent_function_opset_versions();
  if (!versions.empty() && versions.front() <= model.opset()) {
    std::vector<onnx::TypeProto> types;
    for (const std::string& input : call.input()) types.push_back(model.data().analysis().type(input));
    onnx::FunctionProto body;
    const onnx::FunctionBodyBuildContextImpl context(call, types);
    if (schema.BuildContextDependentFunction(context, body, model.opset())) return body;
    return std::nullopt;
  }
  if (!schema.HasFunction()) return std::nullopt;
  // Old operators, such as Elu, got their bodies many opsets later.
  const onnx::FunctionProto* body =
      schema.GetFunction(std::max(model.opset(), schema.function_opset_versions().front()));
  if (body == nullptr || !can_be_written_in(*body, model.opset())) return std::nullopt;
  return *body;
}

/// Gives the attributes that refer to the caller's their values, and drops those that have none.
void resolve_attributes(onnx::NodeProto& node, const onnx::NodeProto& call, const onnx::OpSchema& schema) {
  for (onnx::AttributeProto& attribute : *node.mutable_attribute()) {
    if (attribute.ref_attr_name().empty()) continue;
    const std::string name = attribute.name();
    const std::string source = attribute.ref_attr_name();
    const auto given = std::ranges::find(call.attribute(), source, &onnx::AttributeProto::name);
    attribute = given != call.attribute().end() ? *given : schema.attributes().at(source).default_value;
    attribute.set_name(name);
  }
  erase_items(*node.mutable_attribute(), [](const auto& attribute) { return !attribute.has_type(); });
  for (onnx::GraphProto* body : mutable_bodies_of(node)) {
    for (onnx::NodeProto& inner : *body->mutable_node()) resolve_attributes(inner, call, schema);
  }
}

void add_body(onnx::GraphProto& graph, const onnx::FunctionProto& body, const onnx::NodeProto& call,
              const onnx::OpSchema& schema, FreshNames& fresh) {
  std::unordered_map<std::string, std::string> names;
  for (int i = 0; i < body.input_size(); ++i)
    names[body.input(i)] = i < call.input_size() ? call.input(i) : "";
  for (int i = 0; i < std::min(body.output_size(), call.output_size()); ++i) {
    if (!call.output(i).empty()) names[body.output(i)] = call.output(i);
  }
  for (onnx::NodeProto node : body.node()) {
    resolve_attributes(node, call, schema);
    rename_tensors(node, [&](const std::string& tensor) {
      if (!names.contains(tensor)) names[tensor] = fresh.take(call.output(0) + "_" + tensor);
      return names.at(tensor);
    });
    if (node.op_type() == "Constant") {
      if (const std::optional<Tensor> value = literal_value(node.attribute(0))) {
        *graph.add_initializer() = encode_tensor(*value, node.output(0));
        continue;
      }
    }
    *graph.add_node() = std::move(node);
  }
}

/// Turns into Cast the CastLike nodes that `original` lacks, as far as their target dtypes are known yet.
std::optional<Model> with_plain_casts(const Model& model, const Model& original) {
  std::optional<Draft> draft;
  for (NodeIndex index = 0; index < model.nodes().size(); ++index) {
    const Node& node = model.nodes()[index];
    if (!is_cast_like(node.op_type)) continue;
    const std::optional<NodeIndex> earlier = original.producer(node.outputs.at(0));
    if (earlier && is_cast_like(original.nodes()[*earlier].op_type)) continue;
    const std::int64_t target = model.data().analysis().type(node.inputs.at(1)).tensor_type().elem_type();
    if (target == onnx::TensorProto::UNDEFINED) continue;
    if (!draft) draft = model.data().draft;
    *draft->graph().mutable_node(static_cast<int>(index)) =
        make_node("Cast", {node.inputs[0]}, node.outputs[0], {{"to", target}});
  }
  return draft ? std::optional(finish(std::move(*draft))) : std::nullopt;
}

std::optional<Model> expanded_once(const Model& model,
                                   const std::function<bool(const Node&)>& should_expand) {
  Draft draft = model.data().draft;
  draft.graph().clear_node();
  FreshNames fresh(model);
  bool changed = false;
  for (NodeIndex index = 0; index < model.nodes().size(); ++index) {
    const Node& node = model.nodes()[index];
    const onnx::NodeProto& call = model.data().node_proto(index);
    const onnx::OpSchema* schema = onnx::OpSchemaRegistry::Schema(node.op_type, model.opset());
    const bool is_wanted = node.domain.empty() && schema != nullptr && should_expand(node);
    if (const auto body = is_wanted ? function_body(model, index, *schema) : std::nullopt) {
      add_body(draft.graph(), *body, call, *schema, fresh);
      changed = true;
    } else {
      *draft.graph().add_node() = call;
    }
  }
  return changed ? std::optional(finish(std::move(draft))) : std::nullopt;
}

/// Bodies also compute the optional outputs that a call leaves out.
Model without_unread_nodes(const Model& model) {
  std::unordered_set<std::string> needed(model.outputs().begin(), model.outputs().end());
  const auto is_unread = [&](const onnx::NodeProto& node) {
    return std::ranges::none_of(node.output(), [&](const auto& name) { return needed.contains(name); });
  };
  for (NodeIndex index = model.nodes().size(); index-- > 0;) {
    if (is_unread(model.data().node_proto(index))) continue;
    for (const std::string& tensor : reads_of(model.nodes()[index])) needed.insert(tensor);
  }
  Draft draft = model.data().draft;
  erase_items(*draft.graph().mutable_node(), is_unread);
  return finish(std::move(draft));
}

}  // namespace

Model expand_functions(const Model& model, const std::function<bool(const Node&)>& should_expand) {
  std::optional<Model> result;
  while (std::optional<Model> next = expanded_once(result.value_or(model), should_expand)) {
    for (; next; next = with_plain_casts(*result, model)) result = next;
  }
  return result ? without_unread_nodes(*result) : model;
}

}  // namespace opsmith::graph
