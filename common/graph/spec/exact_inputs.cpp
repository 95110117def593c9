#include "graph/spec/exact_inputs.h"

#include <set>

#include "graph/analysis/shapes.h"
#include "graph/analysis/sources.h"
#include "graph/analysis/wide_chains.h"
#include "graph/op_traits.h"
#include "graph/spec/spec.h"

namespace opsmith::graph {

bool is_weight_name(const std::string& name) {
  return name.starts_with('w') && name.find_first_not_of("0123456789", 1) == std::string::npos;
}

std::vector<bool> exact_inputs(const Model& source) {
  const Model spec = inline_functions(source);
  std::set<std::string> scales;
  std::set<std::string> quantized;
  for (const Node& node : spec.nodes()) {
    for (std::size_t position = 0; position < node.inputs.size(); ++position) {
      if (traits_of(node).scales.contains(position)) scales.insert(node.inputs[position]);
    }
    if (quantizes_floats(node)) quantized.insert(node.inputs.at(0));
  }
  scales = with_sources(spec, scales,
                        [](const Node& node) { return is_elementwise(node) || only_moves_data(node); });
  quantized = with_sources(spec, quantized);
  const std::set<std::string> boxes = box_sources(spec);
  const std::set<std::string> wide = sources_of(spec, wide_chains(spec));

  std::vector<bool> exact;
  for (const std::string& input : spec.inputs()) {
    const bool is_parameter = is_weight_name(input) && (quantized.contains(input) || wide.contains(input));
    exact.push_back(value_info(spec, input).dtype == DType::Float32 &&
                    (scales.contains(input) || boxes.contains(input) || is_parameter));
  }
  return exact;
}

}  // namespace opsmith::graph
