#include <onnx/defs/parser.h>
#include <algorithm>
#include <cmath>
#include <limits>
#include <nlohmann/json.hpp>

#include "base/text.h"
#include "graph/analysis/analysis.h"
#include "graph/analysis/shapes.h"
#include "graph/op_traits.h"
#include "graph/quark/block_format.h"
#include "graph/quark/quark.h"
#include "graph/rewrite/opset.h"
#include "templates/render.h"

namespace opsmith::graph {
namespace {

/// The first that has bfloat16.
constexpr int kOpsetOfBodies = 13;
constexpr int kIrWithFunctions = 8;
constexpr int kIrWithOverloads = 10;

Model in_opset_for_bodies(const Model& model) {
  if (model.opset() >= kOpsetOfBodies) return model;
  if (const std::optional<Model> raised = with_opset(model, kOpsetOfBodies)) return *raised;
  throw InputError(
      {.rule = "MOD004",
       .where = model.origin(),
       .what = sformat("Quark's nodes run in opset {} or later, and this model cannot be raised from {}",
                       kOpsetOfBodies, model.opset()),
       .fix = "export it in a later opset, and quantise that"});
}

/// With all digits, and as ONNX text spells a float.
std::string exact_text(double number) {
  return sformat("{:.17e}", number);
}

nlohmann::json block_facts(const BlockFormat& format) {
  return {{"template", "block_format"},
          {"block", format.block},
          {"sub_block", format.sub_block},
          {"sub_blocks", format.block / format.sub_block},
          {"least_share", exact_text(std::exp2(-format.most_shift))},
          {"step_share", exact_text(std::exp2(1 - format.bits))},
          {"ties", static_cast<int>(format.ties)},
          {"lowest", exact_text(format.lowest)},
          {"highest", exact_text(format.highest)},
          {"limiting_power", format.is_limited_by_block ? "shared" : "power"},
          {"is_microexponent", format.is_microexponent},
          {"starts_from_bfloat16", format.starts_from_bfloat16},
          {"widens_range", format.widens_range}};
}

nlohmann::json linear_facts(const Model& model, const Node& node) {
  const bool quantizes = has_trait(node, kClosesBracket);
  const DType codes =
      value_info(model, quantizes ? node.outputs.at(0) : node.inputs.at(0)).dtype.value_or(DType::Float32);
  constexpr double kFar = std::numeric_limits<double>::max();
  const std::vector<double> range = to_doubles(make_tensor({codes, {2}}, {-kFar, kFar}));
  const std::optional<TensorType> scale = static_type(model, node.inputs.at(1));
  return {{"template", "linear"},
          {"quantizes", quantizes},
          {"is_whole", !is_float(codes)},
          {"lowest", exact_text(range[0])},
          {"highest", exact_text(range[1])},
          {"has_zero_point", node.inputs.size() > 2 && !node.inputs[2].empty()},
          {"has_axis", !scale || !scale->shape.empty()}};
}

nlohmann::json facts_of_body(const Model& model, const Node& node) {
  nlohmann::json facts = has_trait(node, kRoundsBlocks) ? block_facts(block_format(model, node))
                         : has_trait(node, kNormalizes) ? nlohmann::json{{"template", "instance_norm"}}
                                                        : linear_facts(model, node);
  facts["name"] = node.op_type;
  facts["opset"] = model.opset();
  facts["to"] = model.data().analysis().type(node.outputs.at(0)).tensor_type().elem_type();
  std::set<std::string> attributes{"axis", "data_type", "epsilon", "shape"};
  for (const auto& attribute : node.attributes) attributes.insert(attribute.first);
  facts["attributes"] = attributes;
  return facts;
}

onnx::FunctionProto body_from(const nlohmann::json& facts, const onnx::NodeProto& call) {
  const std::string text =
      render(sformat("quark/{}.onnxtxt", facts.at("template").get<std::string>()), facts);
  onnx::FunctionProto body;
  if (const auto status = onnx::OnnxParser(text.c_str()).Parse(body); !status.IsOK())
    throw std::logic_error(status.ErrorMessage());
  for (const std::string name : facts.at("attributes")) body.add_attribute(name);
  if (call.has_overload()) body.set_overload(call.overload());
  return body;
}

/// Vitis AI reads the attributes, and ONNX Runtime the declaration.
void declare_result(Draft& draft, const Model& model, onnx::NodeProto& call) {
  const std::string& output = call.output(0);
  if (!is_model_output(model, output))
    *draft.graph().add_value_info() = named_type(output, model.data().analysis().type(output));
  const std::optional<TensorType> type = static_type(model, output);
  if (!type) return;
  *call.add_attribute() = encode_attribute("shape", type->shape);
  *call.add_attribute() = encode_attribute("data_type", std::string(name_of(type->dtype)));
}

}  // namespace

Draft with_quark_bodies(Draft draft) {
  const auto needs_body = [](const onnx::NodeProto& node) {
    return node.domain() == kQuarkDomain &&
           has_quark_body({.op_type = node.op_type(), .domain = node.domain()});
  };
  if (std::ranges::none_of(draft.graph().node(), needs_body)) return draft;
  const Model model = in_opset_for_bodies(finish(std::move(draft)));
  Draft result = model.data().draft;
  declare_output_types(result, model);
  erase_items(*result.graph().mutable_value_info(), [&](const onnx::ValueInfoProto& info) {
    const std::optional<NodeIndex> producer = model.producer(info.name());
    return producer && has_quark_body(model.nodes()[*producer]);
  });

  // For each operator, the facts of its bodies. The first needs no overload, which not every tool knows.
  std::map<std::string, std::vector<nlohmann::json>> variants;
  for (NodeIndex index = 0; index < model.nodes().size(); ++index) {
    const Node& node = model.nodes()[index];
    if (!has_quark_body(node)) continue;
    const nlohmann::json facts = facts_of_body(model, node);
    std::vector<nlohmann::json>& known = variants[node.op_type];
    const std::size_t number = std::ranges::find(known, facts) - known.begin();
    onnx::NodeProto& call = *result.graph().mutable_node(static_cast<int>(index));
    if (number > 0) call.set_overload(std::to_string(number + 1));
    if (number == known.size()) *result.proto.add_functions() = body_from(known.emplace_back(facts), call);
    if (facts.at("template") != "instance_norm" && !node.attributes.contains("axis"))
      *call.add_attribute() = encode_attribute("axis", std::int64_t{1});
    declare_result(result, model, call);
    result.proto.set_ir_version(
        std::max<std::int64_t>(result.proto.ir_version(), number > 0 ? kIrWithOverloads : kIrWithFunctions));
  }
  return result;
}

}  // namespace opsmith::graph
