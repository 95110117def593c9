#include "graph/spec/exact_inputs.h"

#include <functional>
#include <map>
#include <set>

#include "graph/analysis/products.h"
#include "graph/analysis/shapes.h"
#include "graph/rearranging.h"
#include "graph/spec/spec.h"

namespace opsmith::graph {
namespace {

using Tensors = std::set<std::string>;

/// `tensors`, and all that they come from by way of nodes for which `passes` holds.
Tensors with_sources(const Model& spec, Tensors tensors, const std::function<bool(const Node&)>& passes) {
  for (auto node = spec.nodes().rbegin(); node != spec.nodes().rend(); ++node) {
    const auto is_wanted = [&](const std::string& output) {
      return !output.empty() && tensors.contains(output);
    };
    if (passes(*node) && std::ranges::any_of(node->outputs, is_wanted))
      tensors.insert(node->inputs.begin(), node->inputs.end());
  }
  return tensors;
}

bool derives_scale(const Node& node) {
  static const std::set<std::string> types{"Abs", "Add",  "Cast", "Concat", "Div",        "Exp", "Max",
                                           "Min", "Clip", "Mul",  "Pow",    "Reciprocal", "Sub"};
  return rearranges(node) || types.contains(qualified_type(node));
}

}  // namespace

bool quantizes_floats(const Node& node) {
  return qualified_type(node) == "QuantizeLinear" || qualified_type(node) == "DynamicQuantizeLinear";
}

bool is_weight_name(const std::string& name) {
  return name.starts_with('w') && name.find_first_not_of("0123456789", 1) == std::string::npos;
}

std::vector<bool> exact_inputs(const Model& source) {
  static const std::map<std::string, std::vector<std::size_t>> scale_positions{{"DequantizeLinear", {1}},
                                                                               {"QLinearConv", {1, 4, 6}},
                                                                               {"QLinearMatMul", {1, 4, 6}},
                                                                               {"QuantizeLinear", {1}}};
  const Model spec = inline_functions(source);
  Tensors scales;
  Tensors quantized;
  Tensors matrices;
  for (const Node& node : spec.nodes()) {
    const std::string type = qualified_type(node);
    if (const auto found = scale_positions.find(type); found != scale_positions.end()) {
      for (const std::size_t position : found->second) scales.insert(node.inputs.at(position));
    }
    if (quantizes_floats(node)) quantized.insert(node.inputs.at(0));
    const std::optional<ProductKind> kind = product_kind(node);
    if (kind == ProductKind::Attention || kind == ProductKind::Recurrent) {
      matrices.insert(node.inputs.begin(), node.inputs.end());
    } else if (kind) {
      matrices.insert({node.inputs.at(0), node.inputs.at(weights_position(node))});
    } else if (type == "Gather") {
      matrices.insert(node.inputs.at(0));
    }
  }
  scales = with_sources(spec, scales, derives_scale);
  quantized = with_sources(spec, quantized, [](const Node&) { return true; });
  matrices = with_sources(spec, matrices, rearranges);

  std::vector<bool> exact;
  for (const std::string& input : spec.inputs()) {
    const bool is_parameter = is_weight_name(input) && quantized.contains(input) && !matrices.contains(input);
    exact.push_back(value_info(spec, input).dtype == DType::Float32 &&
                    (scales.contains(input) || is_parameter));
  }
  return exact;
}

}  // namespace opsmith::graph
