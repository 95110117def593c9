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

/// The first that has CastLike.
constexpr int kOpsetOfBodies = 15;
constexpr int kIrWithFunctions = 8;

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

  return {{"template", "linear"},
          {"quantizes", quantizes},
          {"is_whole", !is_float(codes)},
          {"is_half", codes == DType::Float16},
          {"lowest", exact_text(range[0])},
          {"highest", exact_text(range[1])},
          {"has_zero_point", node.inputs.size() > 2 && !node.inputs[2].empty()}};
}

/// What the nodes of one operator need of its function.
struct FunctionNeeds {
  std::vector<NodeIndex> callers;
  /// The facts of each body, and which of them each caller takes.
  std::vector<nlohmann::json> bodies;
  std::vector<std::int64_t> choices;

  void add(const Model& model, NodeIndex index) {
    const Node& node = model.nodes()[index];
    const nlohmann::json facts = has_trait(node, kRoundsBlocks) ? block_facts(block_format(model, node))
                                 : has_trait(node, kNormalizes)
                                     ? nlohmann::json{{"template", "instance_norm"}}
                                     : linear_facts(model, node);
    callers.push_back(index);
    choices.push_back(std::ranges::find(bodies, facts) - bodies.begin());
    if (choices.back() == std::ssize(bodies)) bodies.push_back(facts);
  }
};

onnx::FunctionProto function_for(const Model& model, const FunctionNeeds& needs) {
  std::set<std::string> attributes{"axis", "data_type", "epsilon", "shape", kBodyChooser};
  bool has_axis = false;
  for (const NodeIndex index : needs.callers) {
    const Node& node = model.nodes()[index];
    for (const auto& attribute : node.attributes) attributes.insert(attribute.first);
    has_axis |=
        node.inputs.size() > 1 && value_info(model, node.inputs[1]).dimensions != std::vector<Dimension>{};
  }
  std::vector<std::string> bodies;
  for (nlohmann::json facts : needs.bodies) {
    facts.update({{"opset", model.opset()}, {"has_axis", has_axis}});
    bodies.push_back(render(sformat("quark/{}.onnxtxt", facts.at("template").get<std::string>()), facts));
  }
  const Node& node = model.nodes()[needs.callers.front()];
  const std::string text =
      render("quark/function.onnxtxt", {{"name", node.op_type},
                                        {"opset", model.opset()},
                                        {"bodies", bodies},
                                        {"chooser", kBodyChooser},
                                        {"inputs", has_trait(node, kRoundsBlocks) ? "x"
                                                   : has_trait(node, kNormalizes) ? "x, gain, bias"
                                                                                  : "x, scale, zero_point"},
                                        {"like", has_trait(node, kOpensBracket)    ? "scale"
                                                 : has_trait(node, kClosesBracket) ? "zero_point"
                                                                                   : "x"}});
  onnx::FunctionProto function;
  if (const auto status = onnx::OnnxParser(text.c_str()).Parse(function); !status.IsOK())
    throw std::logic_error(status.ErrorMessage());
  for (const std::string& name : attributes) function.add_attribute(name);
  return function;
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

  std::map<std::string, FunctionNeeds> operators;
  for (NodeIndex index = 0; index < model.nodes().size(); ++index) {
    if (has_quark_body(model.nodes()[index])) operators[model.nodes()[index].op_type].add(model, index);
  }
  for (const auto& [name, needs] : operators) {
    *result.proto.add_functions() = function_for(model, needs);
    for (std::size_t number = 0; number < needs.callers.size(); ++number) {
      const Node& node = model.nodes()[needs.callers[number]];
      onnx::NodeProto& call = *result.graph().mutable_node(static_cast<int>(needs.callers[number]));
      if (needs.bodies.size() > 1)
        *call.add_attribute() = encode_attribute(kBodyChooser, needs.choices[number]);
      if (!has_trait(node, kNormalizes) && !node.attributes.contains("axis"))
        *call.add_attribute() = encode_attribute("axis", std::int64_t{1});
      declare_result(result, model, call);
    }
  }
  result.proto.set_ir_version(std::max<std::int64_t>(result.proto.ir_version(), kIrWithFunctions));
  return result;
}

}  // namespace opsmith::graph
