// Which regions one operator could serve, and what to call it.

#include <algorithm>
#include <unordered_set>

#include "base/text.h"
#include "graph/analysis.h"
#include "graph/selection.h"
#include "graph/shapes.h"
#include "graph/spec.h"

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
    const Node node = plain_form(model, index);
    signature += "\n" + qualified_type(node);
    for (const auto& [name, value] : node.attributes)
      signature += " " + encode_attribute(name, value).SerializeAsString();
    for (const std::string& input : node.inputs) signature += " " + spelled(input);
    for (const std::string& output : node.outputs) numbers.emplace(output, numbers.size());
  }
  for (const std::string& output : region.outputs) signature += " > " + spelled(output);
  return signature;
}

/// "layer_normalization" for "LayerNormalization", and "is_nan" for "IsNaN".
std::string snake_case(const std::string& type) {
  const std::string letters = to_identifier(type);
  std::string name;
  for (std::size_t i = 0; i < letters.size(); ++i) {
    const bool starts_word = i > 0 && std::islower(letters[i - 1]) != 0 && std::isupper(letters[i]) != 0 &&
                             std::islower(letters[i + 1]) != 0;
    if (starts_word) name += '_';
    name += static_cast<char>(std::tolower(letters[i]));
  }
  return name;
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

std::string suggested_name(const Model& model, const Region& region, const std::vector<std::string>& taken) {
  constexpr std::size_t kMostTypes = 4;
  constexpr std::size_t kMostLetters = 48;
  std::vector<std::string> types;
  for (const NodeIndex index : region.nodes) {
    const std::string type = snake_case(model.nodes()[index].op_type);
    if (type.ends_with("quantize_linear") || std::ranges::find(types, type) != types.end()) continue;
    if (types.size() == kMostTypes || join(types, "_").size() + type.size() > kMostLetters) break;
    types.push_back(type);
  }
  // Alone, a type's name may be a keyword (not) or a function of the C library (exp).
  std::string stem = join(types, "_") + (types.size() == 1 ? "_op" : "");
  if (!is_safe_identifier(stem)) stem = "custom_op";
  std::string name = stem;
  const std::unordered_set<std::string_view> used(taken.begin(), taken.end());
  for (int count = 2; used.contains(name); ++count) name = sformat("{}_{}", stem, count);
  return name;
}

}  // namespace opsmith::graph
