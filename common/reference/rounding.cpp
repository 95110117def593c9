#include "reference/rounding.h"

#include <algorithm>
#include <cmath>
#include <set>

#include "graph/analysis/shapes.h"
#include "graph/op_traits.h"

namespace opsmith::reference {
namespace {

/// Whether the node gives a float that a kernel cannot hold exactly.
bool rounds(const graph::Model& spec, const graph::Node& node, const std::string& output) {
  const std::optional<DType> dtype = graph::value_info(spec, output).dtype;
  return dtype && is_float(*dtype) && !never_rounds(node);
}

/// Whether the node quantises values that the spec goes on to compute with, so that being off by one shows
/// as a step.
bool is_inner_quantization(const graph::Model& spec, const graph::Node& node) {
  return node.op_type == "QuantizeLinear" &&
         !std::ranges::all_of(spec.readers(node.outputs.at(0)),
                              [&](graph::NodeIndex reader) { return only_moves_data(spec.nodes()[reader]); });
}

/// The operands in which the node has a pole or a step, or at which its domain ends.
std::vector<std::string> critical_operands(const graph::Model& spec, const graph::Node& node) {
  if (node.op_type == "Div") return {node.inputs.at(1)};
  if (is_inner_quantization(spec, node)) return {node.inputs.at(0)};
  if (node.op_type == "GridSample") {
    const auto mode = node.attributes.find("mode");
    if (mode != node.attributes.end() && mode->second == graph::Attribute("nearest"))
      return {node.inputs.at(1)};
  }
  if (node.op_type == "Pow") {
    // A positive whole power is a polynomial.
    const auto exponent = graph::constant_value(spec, node.inputs.at(1));
    const auto whole = [](double power) { return power >= 0 && power == std::floor(power); };
    if (exponent && std::ranges::all_of(to_doubles(*exponent), whole)) return {};
    return {node.inputs.at(0)};
  }
  const bool truncates =
      node.op_type == "Cast" &&
      !is_float(graph::value_info(spec, node.outputs.at(0)).dtype.value_or(DType::Float32));
  return truncates || has_trait(node, graph::kHasPoles) ? node.inputs : std::vector<std::string>{};
}

}  // namespace

bool is_rounded(const graph::Model& spec, const std::string& tensor) {
  std::set<std::string> sources{tensor};
  for (std::size_t index = spec.nodes().size(); index-- > 0;) {
    const graph::Node& node = spec.nodes()[index];
    for (const std::string& output : node.outputs) {
      if (!sources.contains(output)) continue;
      if (rounds(spec, node, output)) return true;
      sources.insert(node.inputs.begin(), node.inputs.end());
    }
  }
  return false;
}

std::vector<std::string> rounded_before_poles(const graph::Model& spec) {
  std::set<std::string> critical;
  std::set<std::string> rounded;
  for (std::size_t index = spec.nodes().size(); index-- > 0;) {
    const graph::Node& node = spec.nodes()[index];
    for (const std::string& output : node.outputs) {
      if (!critical.contains(output)) continue;
      critical.insert(node.inputs.begin(), node.inputs.end());
      if (rounds(spec, node, output)) rounded.insert(output);
    }
    for (const std::string& operand : critical_operands(spec, node)) critical.insert(operand);
    // The quotient by the scale is rounded even where the dividend is exact.
    if (is_inner_quantization(spec, node) && !graph::is_constant(spec, node.inputs[0]) &&
        is_float(graph::value_info(spec, node.inputs[0]).dtype.value_or(DType::Int32)))
      rounded.insert(node.inputs[0]);
  }
  return {rounded.begin(), rounded.end()};
}

}  // namespace opsmith::reference
