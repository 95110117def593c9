#include "graph/rewrite/opset.h"

#include <onnx/defs/schema.h>

#include <algorithm>

#include "graph/analysis/analysis.h"
#include "graph/analysis/respell.h"
#include "graph/rewrite/edit.h"

namespace opsmith::graph {
namespace {

constexpr int kCompleteOpset = 20;
constexpr int kPartialOpset = 22;
/// The IR version that came with opset 21.
constexpr int kIrOfOpset21 = 10;

/// For a node whose operator gained only types, and attributes that default to the old behaviour. The checker
/// judges what is left. False if the operator's meaning differs.
bool drop_later_defaults(onnx::NodeProto& node, int from, int to) {
  if (!node.domain().empty()) return true;
  const onnx::OpSchema* own = onnx::OpSchemaRegistry::Schema(node.op_type(), from);
  const onnx::OpSchema* other = onnx::OpSchemaRegistry::Schema(node.op_type(), to);
  if (own == nullptr || other == nullptr) return own == other;
  if (own != other && node.op_type() == "GroupNormalization") return false;
  erase_items(*node.mutable_attribute(), [&](const onnx::AttributeProto& attribute) {
    const auto known = own->attributes().find(attribute.name());
    return !other->attributes().contains(attribute.name()) && known != own->attributes().end() &&
           known->second.default_value.has_type() &&
           decode_attribute(known->second.default_value) == decode_attribute(attribute);
  });
  return std::ranges::all_of(mutable_bodies_of(node), [&](onnx::GraphProto* body) {
    return from >= kCompleteOpset && std::ranges::all_of(*body->mutable_node(), [&](onnx::NodeProto& inner) {
             return drop_later_defaults(inner, from, to);
           });
  });
}

bool respell_in(Draft& draft, const Model& model, int index, int opset, Edit& names) {
  onnx::NodeProto& node = *draft.graph().mutable_node(index);
  if (model.opset() >= kCompleteOpset || node.op_type() == "Constant" || !bodies_of(node).empty() ||
      node.op_type() == "GroupNormalization")
    return drop_later_defaults(node, model.opset(), opset);
  std::optional<Respelled> respelled = respell(model, index, opset);
  if (!respelled) return false;
  respelled->node.set_name(node.name());
  for (const auto& [position, value] : respelled->new_operands) {
    const std::string name = names.new_name(node.output(0) + "/constant");
    *draft.graph().add_initializer() = encode_tensor(value, name);
    respelled->node.set_input(static_cast<int>(position), name);
  }
  node = std::move(respelled->node);
  return true;
}

}  // namespace

std::optional<Model> with_opset(const Model& model, int opset) {
  Draft draft = model.data().draft;
  if (!draft.proto.functions().empty()) return std::nullopt;
  Edit names(model);
  for (int index = 0; index < draft.graph().node_size(); ++index) {
    if (!respell_in(draft, model, index, opset, names)) return std::nullopt;
  }
  for (auto& import : *draft.proto.mutable_opset_import()) {
    if (import.domain().empty()) import.set_version(opset);
  }
  // A runtime that stops at these opsets also refuses later IR versions.
  draft.proto.set_ir_version(kIrOfOpset21);
  declare_output_types(draft, model);
  if (checker_complaint(draft, /*infer=*/true)) return std::nullopt;
  return finish(std::move(draft));
}

std::optional<Model> with_opset_of_cann(const Model& model) {
  constexpr int kCannOpset = 18;
  return model.opset() > kCannOpset ? with_opset(model, kCannOpset) : std::nullopt;
}

std::optional<Model> with_vendors_opset(const Model& model) {
  for (int opset = kCompleteOpset; opset <= kPartialOpset && opset < model.opset(); ++opset) {
    if (std::optional<Model> lowered = with_opset(model, opset)) return lowered;
  }
  return std::nullopt;
}

}  // namespace opsmith::graph
