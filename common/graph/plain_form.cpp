#include <onnx/defs/schema.h>

#include <numeric>

#include "graph/draft.h"
#include "graph/shapes.h"

namespace opsmith::graph {
namespace {

enum class Spelling { Integers, Integer, Number };

/// An operand that an earlier opset spells as an attribute.
struct FormerAttribute {
  std::string_view op_type;
  std::size_t position;
  const char* name;
  Spelling spelling = Spelling::Integers;
};

constexpr FormerAttribute kFormerAttributes[] = {
    {"Clip", 1, "min", Spelling::Number},
    {"Clip", 2, "max", Spelling::Number},
    {"Pad", 1, "pads"},
    {"Pad", 2, "value", Spelling::Number},
    {"Reduce", 1, "axes"},
    {"Slice", 1, "starts"},
    {"Slice", 2, "ends"},
    {"Slice", 3, "axes"},
    {"Slice", 4, "steps"},
    {"Split", 1, "split"},
    {"Squeeze", 1, "axes"},
    {"TopK", 1, "k", Spelling::Integer},
    {"Unsqueeze", 1, "axes"},
};

std::optional<Attribute> spell(const Tensor& value, Spelling spelling) {
  if (spelling != Spelling::Integers && element_count(value.type.shape) != 1) return std::nullopt;
  if (is_float(value.type.dtype)) return static_cast<float>(to_doubles(value).at(0));
  const Tensor wide = cast(value, DType::Int64);
  const auto integers = wide.as<std::int64_t>();
  if (spelling == Spelling::Integers) return std::vector<std::int64_t>(integers.begin(), integers.end());
  return integers.front();
}

void move_operands_to_attributes(const Model& model, Node& node) {
  const std::string family = node.op_type.starts_with("Reduce") ? "Reduce" : node.op_type;
  for (const FormerAttribute& former : kFormerAttributes) {
    if (former.op_type != family || former.position >= node.inputs.size()) continue;
    const std::optional<Tensor> value = constant_value(model, node.inputs[former.position]);
    if (!value) continue;
    if (std::optional<Attribute> attribute = spell(*value, former.spelling)) {
      node.attributes[former.name] = std::move(*attribute);
      node.inputs[former.position].clear();
    }
  }
}

void add_defaults(const onnx::OpSchema* schema, Node& node) {
  if (schema == nullptr) return;
  for (const auto& [name, attribute] : schema->attributes()) {
    if (attribute.default_value.has_type()) {
      node.attributes.try_emplace(name, decode_attribute(attribute.default_value));
    }
  }
}

/// An attribute that a later opset adds has the old behaviour as its default, except in these operators.
bool later_defaults_differ(const Node& node, int opset) {
  return (node.op_type == "Resize" && opset < 11) || (node.op_type == "RoiAlign" && opset < 16);
}

void add_implied_operands(Node& node) {
  const auto left_out = [&](std::size_t position) {
    return position >= node.inputs.size() || node.inputs[position].empty();
  };
  if (node.op_type == "Pad" && left_out(2)) node.attributes.try_emplace("value", 0.0F);
  if (node.op_type != "Slice" || !node.attributes.contains("starts")) return;
  const auto* starts = std::get_if<Shape>(&node.attributes.at("starts"));
  if (starts == nullptr) return;
  Shape axes(starts->size());
  std::iota(axes.begin(), axes.end(), 0);
  if (left_out(3)) node.attributes.try_emplace("axes", axes);
  if (left_out(4)) node.attributes.try_emplace("steps", Shape(axes.size(), 1));
}

void mark_flattening(const Model& model, Node& node) {
  const bool normalizes =
      node.op_type == "Softmax" || node.op_type == "LogSoftmax" || node.op_type == "Hardmax";
  if (!normalizes || model.opset() >= 13 || node.inputs.empty()) return;
  const auto dimensions = value_info(model, node.inputs.front()).dimensions;
  const Attribute& axis = node.attributes["axis"];
  const bool last = axis == Attribute(std::int64_t{-1}) ||
                    (dimensions && axis == Attribute(std::int64_t{std::ssize(*dimensions) - 1}));
  if (!last) node.attributes["flatten"] = std::int64_t{1};
}

}  // namespace

Node plain_form(const Model& model, NodeIndex index) {
  Node node = model.nodes().at(index);
  if (node.domain.empty()) {
    move_operands_to_attributes(model, node);
    add_implied_operands(node);
    // Clip's old defaults, the largest floats, stand for no bound.
    if (node.op_type != "Clip")
      add_defaults(onnx::OpSchemaRegistry::Schema(node.op_type, model.opset()), node);
    if (!later_defaults_differ(node, model.opset())) {
      add_defaults(onnx::OpSchemaRegistry::Schema(node.op_type), node);
    }
    mark_flattening(model, node);
  }
  for (auto* names : {&node.inputs, &node.outputs}) {
    while (!names->empty() && names->back().empty()) names->pop_back();
  }
  return node;
}

}  // namespace opsmith::graph
