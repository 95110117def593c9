// Rules that open bodies, and that remove nodes without computing anything in their place.

#include <algorithm>

#include "base/text.h"
#include "graph/analysis/shapes.h"
#include "graph/op_traits.h"
#include "graph/rewrite/rules.h"

namespace opsmith::graph::rules {
namespace {

using OuterNames = std::unordered_map<std::string, std::string>;

std::string outer_name(const OuterNames& names, const std::string& inner) {
  const auto found = names.find(inner);
  return found == names.end() ? inner : found->second;
}

/// Gives the attributes that refer to the function's own the values of the call, or else their defaults.
void bind_attributes(onnx::NodeProto& node, const onnx::NodeProto& call,
                     const onnx::FunctionProto& function) {
  for (onnx::AttributeProto& attribute : *node.mutable_attribute()) {
    const std::string name = attribute.name();
    for (const auto* values : {&call.attribute(), &function.attribute_proto()}) {
      const auto found = std::ranges::find(*values, attribute.ref_attr_name(), &onnx::AttributeProto::name);
      if (found != values->end()) attribute = *found;
    }
    attribute.set_name(name);
  }
  erase_items(*node.mutable_attribute(),
              [](const auto& attribute) { return !attribute.ref_attr_name().empty(); });
}

/// Exporters repeat a small literal for each of its readers, so those go by their value.
std::string operand_key(Edit& edit, const std::string& tensor) {
  constexpr std::int64_t kMostElements = 16;
  const Model& model = edit.model();
  const std::optional<NodeIndex> producer = model.producer(tensor);
  if (is_constant(model, tensor) && (!producer || model.nodes()[*producer].op_type == "Constant")) {
    const std::optional<TensorType> type = static_type(model, tensor);
    if (type && element_count(type->shape) <= kMostElements)
      return "=" + encode_tensor(edit.value(tensor)).SerializeAsString();
  }
  return "@" + edit.current_name(tensor);
}

}  // namespace

void known_if(Edit& edit) {
  if (!edit.is("If") || !is_constant(edit.model(), edit.input(0))) return;
  const std::vector<double> condition = to_doubles(edit.value(edit.input(0)));
  const auto& attributes = edit.model().data().node_proto(edit.index()).attribute();
  Edit::require(condition.size() == 1);
  const auto taken = std::ranges::find(attributes, condition.front() != 0 ? "then_branch" : "else_branch",
                                       &onnx::AttributeProto::name);
  Edit::require(taken != attributes.end() && taken->g().sparse_initializer().empty());
  const onnx::GraphProto& branch = taken->g();

  OuterNames names;
  for (onnx::TensorProto tensor : branch.initializer()) {
    names[tensor.name()] = edit.name_outside_body(tensor.name());
    tensor.set_name(names.at(tensor.name()));
    edit.adopt(std::move(tensor));
  }
  for (onnx::NodeProto node : branch.node()) {
    for (const std::string& output : node.output()) names[output] = edit.name_outside_body(output);
    rename_tensors(node, [&](const std::string& name) { return outer_name(names, name); });
    edit.adopt(std::move(node));
  }
  for (int position = 0; position < branch.output_size(); ++position)
    edit.replace_output(position, outer_name(names, branch.output(position).name()));
}

void local_function(Edit& edit) {
  const Model::Data& data = edit.model().data();
  const onnx::NodeProto& call = data.node_proto(edit.index());
  const onnx::FunctionProto* function = function_called_by(data, call);
  if (function == nullptr || declares_its_output(edit.node())) return;
  for (const auto& import : function->opset_import())
    Edit::require(opset_of(data.draft.proto, import.domain()) == import.version());

  OuterNames names;
  for (int position = 0; position < function->input_size(); ++position)
    names[function->input(position)] = edit.input(position);
  for (onnx::NodeProto node : function->node()) {
    // The names inside a body could hide the model's.
    Edit::require(bodies_of(node).empty());
    for (const std::string& output : node.output())
      names[output] = edit.new_name(edit.label() + "/" + output);
    rename_tensors(node, [&](const std::string& name) { return outer_name(names, name); });
    bind_attributes(node, call, *function);
    node.set_name(edit.label() + "/" + (node.name().empty() ? node.op_type() : node.name()));
    edit.adopt(std::move(node));
  }
  for (int position = 0; position < function->output_size(); ++position)
    edit.replace_output(position, outer_name(names, function->output(position)));
}

void inference_dropout(Edit& edit) {
  if (!edit.is("Dropout")) return;
  Edit::require(edit.input(2).empty() || to_doubles(edit.value(edit.input(2))) == std::vector{0.0});
  edit.replace(edit.input(0));
  // Before opset 12, ONNX does not say what the mask is.
  if (edit.uses_output(1) && edit.model().opset() >= 12) {
    edit.replace_output(
        1, edit.add("Expand", {edit.scalar(1, DType::Bool), edit.integers(edit.shape(edit.input(0)))}));
  }
}

void identical_nodes(Edit& edit) {
  const Node& node = edit.node();
  onnx::NodeProto key = edit.model().data().node_proto(edit.index());
  // Each kernel has a QDQ pair of its own on purpose.
  if (!node.domain.empty() || has_trait(node, kRandom) || !traits_of(node).scales.empty() ||
      !bodies_of(key).empty())
    return;
  key.clear_name();
  key.clear_doc_string();
  key.clear_metadata_props();
  for (std::string& output : *key.mutable_output()) output = output.empty() ? "" : "used";
  std::string text;
  for (const std::string& input : node.inputs) {
    const std::string operand = operand_key(edit, input);
    text += sformat("{}:{}", operand.size(), operand);
  }
  key.clear_input();
  const NodeIndex first = edit.first_with(text + key.SerializeAsString());
  if (first == edit.index()) return;
  for (std::size_t position = 0; position < node.outputs.size(); ++position) {
    if (edit.uses_output(position) && !is_model_output(edit.model(), node.outputs[position]))
      edit.replace_output(position, edit.model().nodes()[first].outputs[position]);
  }
}

void own_quantizer(Edit& edit) {
  const Model& model = edit.model();
  onnx::NodeProto node = model.data().node_proto(edit.index());
  if (!bodies_of(node).empty()) return;
  OuterNames copies;
  for (const std::string& input : edit.node().inputs) {
    const Node* source = edit.producer(input);
    if (source == nullptr || copies.contains(input) ||
        (model.readers(input).size() == 1 && !is_model_output(model, input)) ||
        !(has_trait(*source, kOpensBracket) || has_trait(*source, kRoundsBlocks)))
      continue;
    onnx::NodeProto copy = model.data().node_proto(model.producer(input).value());
    copy.set_name(copies[input] = edit.new_name(edit.label() + "/" + source->op_type));
    copy.set_output(0, copy.name());
    edit.adopt(std::move(copy));
  }
  if (copies.empty()) return;
  for (std::string& input : *node.mutable_input()) input = outer_name(copies, input);
  edit.replace_by(std::move(node));
}

}  // namespace opsmith::graph::rules
