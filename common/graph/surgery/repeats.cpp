// Which regions one operator could serve.

#include <unordered_map>

#include "base/text.h"
#include "graph/analysis/analysis.h"
#include "graph/analysis/loops.h"
#include "graph/analysis/shapes.h"
#include "graph/spec/spec.h"
#include "graph/surgery/selection.h"

namespace opsmith::graph {
namespace {

/// Equal for regions whose specs differ only in shapes.
std::string signature_of(const Model& model, const Region& region) {
  std::unordered_map<std::string, std::size_t> numbers;
  std::string signature;
  for (const std::string& operand : spec_operands(model, region)) {
    numbers.emplace(operand, numbers.size());
    signature += sformat("{} ", name_of(value_info(model, operand).dtype.value_or(DType::Float32)));
  }
  const auto spelled = [&](const std::string& tensor) {
    if (numbers.contains(tensor)) return std::to_string(numbers.at(tensor));
    const std::optional<Tensor> value = constant_value(model, tensor);
    return value ? sformat("[{}]", join(to_doubles(*value))) : tensor;
  };
  for (const NodeIndex index : region.nodes) {
    const Node node = comparable_form(model, index);
    signature += "\n" + qualified_type(node);
    for (const auto& [name, value] : node.attributes)
      signature += " " + encode_attribute(name, value).SerializeAsString();
    for (const std::string& input : node.inputs) signature += " " + spelled(input);
    for (const std::string& output : node.outputs) numbers.emplace(output, numbers.size());
  }
  for (const std::string& output : region.outputs) signature += " > " + spelled(output);
  return signature;
}

}  // namespace

std::vector<std::vector<std::size_t>> group_repeats(const Model& model, const std::vector<Region>& regions) {
  std::unordered_map<std::string, std::size_t> group_of;
  std::vector<std::vector<std::size_t>> groups;
  for (std::size_t number = 0; number < regions.size(); ++number) {
    const auto [entry, is_new] = group_of.emplace(signature_of(model, regions[number]), groups.size());
    if (is_new) groups.emplace_back();
    groups[entry->second].push_back(number);
  }
  return groups;
}

}  // namespace opsmith::graph
