#include "graph/surgery/operator_names.h"

#include <algorithm>
#include <set>

#include "base/text.h"
#include "graph/op_traits.h"
#include "graph/spec/spec.h"
#include "graph/surgery/selection.h"

namespace opsmith::graph {
namespace {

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

bool is_any_quantizer(const Node& node) {
  return has_trait(node, kOpensBracket) || has_trait(node, kClosesBracket) || has_trait(node, kRoundsBlocks);
}

/// A function that exporters spell out: the types that it has, and those that it may have.
struct KnownFunction {
  const char* name;
  std::set<std::string> needed;
  std::set<std::string> allowed;
};

const char* known_name(const Model& model, const Region& region) {
  static const std::vector<KnownFunction> functions{
      {"layer_norm", {"ReduceMean", "Sub", "Sqrt"}, {"Add", "Div", "Mul", "Pow", "Reciprocal"}},
      {"rms_norm", {"ReduceMean", "Sqrt"}, {"Add", "Div", "Mul", "Pow", "Reciprocal"}},
      {"l2_normalize", {"ReduceL2", "Div"}, {"Add", "Clip", "Expand", "Max"}},
      {"gelu_erf", {"Erf", "Mul", "Add"}, {"Div"}},
      {"gelu_tanh", {"Tanh", "Pow", "Mul", "Add"}, {}},
      {"rotary_angles", {"Cos", "Sin"}, {"Concat", "Einsum", "Expand", "MatMul", "Mul", "Transpose"}},
      {"rotary_embedding", {"Slice", "Mul", "Add", "Concat"}, {"Neg", "Sub", "Transpose"}},
      {"dynamic_matmul", {"DynamicQuantizeLinear", "MatMulInteger"}, {"Mul"}},
      {"dynamic_conv", {"DynamicQuantizeLinear", "ConvInteger"}, {"Mul"}},
      {"matmul_nbits", {"MatMulNBits"}, {}},
      {"nan_guard", {"IsNaN", "Where"}, {}}};
  std::set<std::string> types;
  for (const NodeIndex index : region.nodes) {
    const Node& node = model.nodes()[index];
    if (!has_trait(node, kReshapes) && node.op_type != "Cast" && !is_any_quantizer(node))
      types.insert(node.op_type);
  }
  for (const KnownFunction& function : functions) {
    const auto belongs = [&](const std::string& type) {
      return function.needed.contains(type) || function.allowed.contains(type);
    };
    if (std::ranges::includes(types, function.needed) && std::ranges::all_of(types, belongs))
      return function.name;
  }
  return nullptr;
}

}  // namespace

std::string OperatorNames::take(const std::string& stem) {
  int& count = counts_.try_emplace(stem, 1).first->second;
  std::string name = stem;
  while (!taken_.insert(name).second) name = sformat("{}_{}", stem, ++count);
  return name;
}

std::string OperatorNames::take_for(const Model& model, const Region& region) {
  constexpr std::size_t kMostTypes = 4;
  constexpr std::size_t kMostLetters = 48;
  if (const char* name = known_name(model, region)) return take(name);
  std::vector<std::string> types;
  for (const NodeIndex index : region.nodes) {
    const std::string type = snake_case(model.nodes()[index].op_type);
    if (is_any_quantizer(model.nodes()[index]) || std::ranges::find(types, type) != types.end()) continue;
    if (types.size() == kMostTypes || join(types, "_").size() + type.size() > kMostLetters) break;
    types.push_back(type);
  }
  // Alone, a type's name may be a keyword (not) or a function of the C library (exp).
  const std::string stem = join(types, "_") + (types.size() == 1 ? "_op" : "");
  return take(is_safe_identifier(stem) ? stem : "custom_op");
}

std::string suggested_name(const Model& model, const Region& region, const std::vector<std::string>& taken) {
  return OperatorNames(taken).take_for(model, region);
}

}  // namespace opsmith::graph
