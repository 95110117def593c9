#include <onnx/defs/schema.h>

#include <algorithm>
#include <numeric>

#include "graph/analysis/respell.h"
#include "graph/analysis/shapes.h"
#include "graph/draft.h"
#include "graph/op_traits.h"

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
  const std::string family = has_trait(node, kReduces) ? "Reduce" : node.op_type;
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

Tensor as_operand(const Attribute& attribute, DType number_type) {
  if (const auto* number = std::get_if<float>(&attribute)) return make_tensor({number_type, {}}, {*number});
  const auto* one = std::get_if<std::int64_t>(&attribute);
  const Shape integers = one != nullptr ? Shape{*one} : std::get<Shape>(attribute);
  Tensor tensor = zeros({DType::Int64, {std::ssize(integers)}});
  std::ranges::copy(integers, tensor.as<std::int64_t>().begin());
  return tensor;
}

/// Whether leaving the attribute out means the same.
bool is_implied(const Node& node, const std::string& name, const Attribute& value) {
  Node bare{.op_type = node.op_type};
  add_defaults(onnx::OpSchemaRegistry::Schema(node.op_type), bare);
  if (const auto* steps = name == "steps" ? std::get_if<Shape>(&value) : nullptr)
    return std::ranges::count(*steps, 1) == std::ssize(*steps);
  // Without it, the outputs are counted.
  return name == "num_outputs" || (bare.attributes.contains(name) && bare.attributes.at(name) == value);
}

/// Whether the node, in its plain form, may mean something else in the two opsets.
bool meaning_differs(const Node& node, int from, int to) {
  const auto crosses = [&](int opset) { return (from < opset) != (to < opset); };
  const bool normalizes =
      node.op_type == "Softmax" || node.op_type == "LogSoftmax" || node.op_type == "Hardmax";
  const bool may_flatten = normalizes && (to < from || node.attributes.contains("flatten"));
  return (may_flatten && crosses(13)) || later_defaults_differ(node, from) != later_defaults_differ(node, to);
}

}  // namespace

std::optional<Respelled> respell(const Model& model, NodeIndex index, int opset) {
  const Node& written = model.nodes().at(index);
  if (!written.domain.empty()) return Respelled{model.data().node_proto(index)};
  const onnx::OpSchema* schema = onnx::OpSchemaRegistry::Schema(written.op_type, opset);
  if (schema == onnx::OpSchemaRegistry::Schema(written.op_type, model.opset()))
    return Respelled{model.data().node_proto(index)};
  Node node = plain_form(model, index);
  if (schema == nullptr || meaning_differs(node, model.opset(), opset)) return std::nullopt;

  const std::string family = has_trait(node, kReduces) ? "Reduce" : node.op_type;
  if (family == "Split" && opset >= 18 && node.inputs.size() == 1 && !node.attributes.contains("split"))
    node.attributes["num_outputs"] = std::int64_t{std::ssize(node.outputs)};
  Respelled result;
  result.node.set_op_type(node.op_type);
  for (const auto& [name, value] : node.attributes) {
    const auto* former = std::ranges::find_if(kFormerAttributes, [&](const FormerAttribute& each) {
      return each.op_type == family && each.name == name;
    });
    if (schema->attributes().contains(name)) {
      *result.node.add_attribute() = encode_attribute(name, value);
    } else if (former != std::end(kFormerAttributes) &&
               std::cmp_less(former->position, schema->max_input())) {
      node.inputs.resize(std::max(node.inputs.size(), former->position + 1));
      const DType dtype = value_info(model, node.inputs.front()).dtype.value_or(DType::Float32);
      result.new_operands[former->position] = as_operand(value, dtype);
    } else if (!is_implied(node, name, value)) {
      return std::nullopt;
    }
  }
  if (std::ssize(node.inputs) > schema->max_input()) return std::nullopt;
  result.node.mutable_input()->Add(node.inputs.begin(), node.inputs.end());
  result.node.mutable_output()->Add(node.outputs.begin(), node.outputs.end());
  return result;
}

Node plain_form(const Model& model, NodeIndex index) {
  Node node = model.nodes().at(index);
  if (standard_type(node) == node.op_type) node.domain.clear();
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
