#include "aie/target/run/match_on.h"

#include <algorithm>

#include "graph/analysis/shapes.h"
#include "graph/surgery/stitch.h"

namespace opsmith::aie {
namespace {

std::optional<Attribute> for_tiler(const graph::Attribute& attribute) {
  const auto convert = []<typename T>(const T& value) -> std::optional<Attribute> {
    if constexpr (std::is_same_v<T, float>) {
      return double{value};
    } else if constexpr (std::is_same_v<T, std::vector<float>>) {
      return std::vector<double>(value.begin(), value.end());
    } else if constexpr (std::is_constructible_v<Attribute, T>) {
      return value;
    } else {
      return std::nullopt;
    }
  };
  return std::visit(convert, attribute);
}

bool satisfies(const Attribute& actual, const Attribute& wanted) {
  // A model keeps floats in 32 bits, and a pattern spells them in decimal.
  if (const auto* number = std::get_if<double>(&wanted))
    return actual == Attribute(double{static_cast<float>(*number)});
  return actual == wanted;
}

bool is_claimed(const graph::Model& model, graph::NodeIndex index, const MatchPattern& pattern) {
  const graph::Node& node = model.nodes()[index];
  if (graph::qualified_type(node) != pattern.op_type || node.outputs.size() != 1) return false;
  if (pattern.input_count && *pattern.input_count != std::ssize(node.inputs)) return false;
  const auto attributes = tiler_attributes(graph::plain_form(model, index));
  return std::ranges::all_of(pattern.attributes, [&](const auto& wanted) {
    return attributes.contains(wanted.first) && satisfies(attributes.at(wanted.first), wanted.second);
  });
}

graph::Match match_of(const graph::Model& model, graph::NodeIndex index, const MatchPattern& pattern) {
  const graph::Node& node = model.nodes()[index];
  graph::Match match{.nodes = {index},
                     .outputs = node.outputs,
                     .output_types = {graph::require_static_type(model, node.outputs.front())},
                     .attributes = node.attributes};
  if (pattern.operands) {
    for (const int position : *pattern.operands) match.inputs.push_back(node.inputs.at(position));
  } else {
    std::ranges::remove_copy(node.inputs, std::back_inserter(match.inputs), "");
  }
  for (const std::string& input : match.inputs)
    match.input_types.push_back(graph::require_static_type(model, input));
  return match;
}

}  // namespace

std::map<std::string, Attribute> tiler_attributes(const graph::Node& node) {
  std::map<std::string, Attribute> attributes;
  for (const auto& [name, attribute] : node.attributes) {
    if (const auto converted = for_tiler(attribute)) attributes[name] = *converted;
  }
  return attributes;
}

graph::Model apply_pattern(const graph::Model& model, const MatchPattern& pattern) {
  std::vector<graph::Match> matches;
  for (graph::NodeIndex index = 0; index < model.nodes().size(); ++index) {
    if (is_claimed(model, index, pattern)) matches.push_back(match_of(model, index, pattern));
  }
  if (matches.empty()) return model;
  const std::size_t dot = pattern.custom_op.rfind('.');
  return graph::stitch(
      model, matches,
      {.domain = pattern.custom_op.substr(0, dot), .op_type = pattern.custom_op.substr(dot + 1)});
}

}  // namespace opsmith::aie
