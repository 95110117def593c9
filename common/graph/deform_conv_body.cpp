#include "graph/deform_conv_body.h"

#include <onnx/defs/parser.h>
#include <nlohmann/json.hpp>

#include "base/text.h"
#include "templates/render.h"

namespace opsmith::graph {
namespace {

constexpr const char* kBodiesDomain = "opsmith.bodies";

/// What the template needs to know of the node. Empty if that is not a DeformConv over two axes.
std::optional<nlohmann::json> deform_conv_facts(const onnx::NodeProto& node) {
  if (node.op_type() != "DeformConv" || !node.domain().empty()) return std::nullopt;
  const auto has_operand = [&](int position) {
    return position < node.input_size() && !node.input(position).empty();
  };
  nlohmann::json facts{{"has_bias", has_operand(3)}, {"has_mask", has_operand(4)}, {"group", 1},
                       {"offset_group", 1},          {"strides", {1, 1}},          {"dilations", {1, 1}},
                       {"kernel_shape", {1, 1}},     {"pads", {0, 0, 0, 0}}};
  for (const onnx::AttributeProto& attribute : node.attribute()) {
    if (!facts.contains(attribute.name()) || !attribute.ref_attr_name().empty()) return std::nullopt;
    nlohmann::json& fact = facts[attribute.name()];
    if (!fact.is_array()) {
      fact = attribute.i();
    } else if (std::cmp_equal(fact.size(), attribute.ints_size())) {
      fact = Shape(attribute.ints().begin(), attribute.ints().end());
    } else {
      return std::nullopt;
    }
  }
  return facts;
}

void call_deform_conv_bodies(google::protobuf::RepeatedPtrField<onnx::NodeProto>& nodes, int opset,
                             std::vector<onnx::FunctionProto>& functions) {
  for (onnx::NodeProto& node : nodes) {
    for (onnx::GraphProto* body : mutable_bodies_of(node))
      call_deform_conv_bodies(*body->mutable_node(), opset, functions);
    std::optional<nlohmann::json> facts = deform_conv_facts(node);
    if (!facts) continue;
    node.set_domain(kBodiesDomain);
    node.set_op_type(sformat("DeformConv{}", functions.size()));
    node.clear_attribute();
    erase_items(*node.mutable_input(), [](const std::string& input) { return input.empty(); });
    facts->update({{"domain", kBodiesDomain}, {"name", node.op_type()}, {"opset", opset}});
    const std::string text = render("bodies/deform_conv.onnxtxt", *facts);
    if (const auto status = onnx::OnnxParser(text.c_str()).Parse(functions.emplace_back()); !status.IsOK())
      throw std::logic_error(status.ErrorMessage());
  }
}

}  // namespace

void give_deform_conv_bodies(Draft& draft) {
  const int opset = opset_of(draft.proto, "");
  std::vector<onnx::FunctionProto> functions;
  call_deform_conv_bodies(*draft.graph().mutable_node(), opset, functions);
  for (onnx::FunctionProto& own : *draft.proto.mutable_functions()) {
    const std::size_t before = functions.size();
    call_deform_conv_bodies(*own.mutable_node(), opset, functions);
    if (functions.size() == before) continue;
    onnx::OperatorSetIdProto& import = *own.add_opset_import();
    import.set_domain(kBodiesDomain);
    import.set_version(1);
  }
  if (functions.empty()) return;
  draft.proto.mutable_functions()->Add(functions.begin(), functions.end());
  import_opset(draft.proto, kBodiesDomain, 1);
}

}  // namespace opsmith::graph
