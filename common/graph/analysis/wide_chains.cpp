#include "graph/analysis/wide_chains.h"

#include <algorithm>
#include <cmath>
#include <unordered_map>

#include "graph/analysis/node_facts.h"
#include "graph/analysis/shapes.h"
#include "graph/analysis/sources.h"
#include "graph/op_traits.h"
#include "graph/spec/exact_inputs.h"
#include "graph/surgery/selection.h"

namespace opsmith::graph {
namespace {

constexpr double kLargestWholeInBFloat16 = 256;

/// Why a float may need more than 16 bits.
enum Origin : unsigned {
  kInteger = 1U << 0,
  /// A large constant was added to it.
  kLargeOffset = 1U << 1,
  /// A stored or an affine grid is part of it.
  kBaseGrid = 1U << 2,
  kFloatInput = 1U << 3,
  /// Integers that have only been moved since their cast.
  kUnchanged = 1U << 4,
  /// RoiAlign's boxes after a change of layout, which a built-in node would round.
  kMovedBoxes = 1U << 5,
};
using Origins = std::unordered_map<std::string, unsigned>;

unsigned origins_at(const Origins& origins, const std::string& tensor) {
  const auto found = origins.find(tensor);
  return found == origins.end() ? 0 : found->second;
}

bool is_wide_integer(const Model& model, const std::string& tensor) {
  const std::optional<DType> dtype = value_info(model, tensor).dtype;
  return dtype && !is_float(*dtype) && size_of(*dtype) > 1;
}

bool changes_layout(const Node& node) {
  return traits_of(node).pattern == Pattern::Layout;
}

/// The number of a constant that has one element.
std::optional<double> single_number(const Model& model, const std::string& tensor) {
  const std::optional<TensorType> type = static_type(model, tensor);
  const auto value = type && element_count(type->shape) == 1 ? constant_value(model, tensor) : std::nullopt;
  return value ? std::optional(to_doubles(*value).front()) : std::nullopt;
}

bool is_large_number(const Model& model, const std::string& tensor) {
  return std::abs(single_number(model, tensor).value_or(0)) > kLargestWholeInBFloat16;
}

/// A spec has such a constant as an input, and so nothing may depend on its values.
bool is_stored_table(const Model& model, const std::string& tensor) {
  if (is_constant(model, tensor)) return !single_number(model, tensor);
  return is_weight_name(tensor) && !model.producer(tensor);
}

/// Whether it is a MatMul, a Gemm or an Einsum that only multiplies, as exporters write positions times
/// frequencies.
bool is_outer_product(const Model& model, const Node& node) {
  if (qualified_type(node) == "Einsum" && node.attributes.contains("equation")) {
    const auto* equation = std::get_if<std::string>(&node.attributes.at("equation"));
    const std::size_t arrow = equation == nullptr ? std::string::npos : equation->find("->");
    return arrow != std::string::npos &&
           equation->substr(0, arrow).find_first_not_of(equation->substr(arrow) + ", ") == std::string::npos;
  }
  const auto is_matrix = [&](const std::string& factor) {
    return value_info(model, factor).dimensions.value_or(std::vector<Dimension>{}).size() >= 2;
  };
  if ((qualified_type(node) != "MatMul" && qualified_type(node) != "Gemm") || node.inputs.size() < 2 ||
      !is_matrix(node.inputs[0]) || !is_matrix(node.inputs[1]))
    return false;
  const auto transposes = node.attributes.find("transA");
  const std::vector<Dimension> left = value_info(model, node.inputs[0]).dimensions.value();
  const bool is_transposed =
      transposes != node.attributes.end() && transposes->second != Attribute(std::int64_t{0});
  return (is_transposed ? left.front() : left.back()).extent == 1;
}

/// Whether its results can have all the bits of its operands, and need them.
bool carries_bits(const Model& model, const Node& node) {
  if (node.outputs.empty() || !traits_of(node).scales.empty()) return false;
  if (is_periodic(node)) return node.op_type == "Mod";
  return is_elementwise(node) || only_moves_data(node) || node.op_type == "CumSum" ||
         node.op_type == "AffineGrid" || is_outer_product(model, node);
}

unsigned own_origins(const Model& model, const Node& node) {
  const std::string type = qualified_type(node);
  if (type == "AffineGrid") return kBaseGrid;
  if (node.inputs.empty()) return 0;
  if (type == "Cast" || type == "CastLike")
    return is_wide_integer(model, node.inputs[0]) ? kInteger | kUnchanged : 0U;
  unsigned origins = 0;
  if (type != "Add" && type != "Sub") return origins;
  for (const std::string& operand : node.inputs) {
    if (is_large_number(model, operand)) origins |= kLargeOffset;
    if (is_stored_table(model, operand)) origins |= kBaseGrid;
  }
  return origins;
}

/// The tensors that are computed from shapes alone. As floats they are factors, whose rounding does no harm.
std::set<std::string> extents_in(const Model& model) {
  std::set<std::string> extents;
  for (const Node& node : model.nodes()) {
    const auto is_extent = [&](const std::string& operand) { return extents.contains(operand); };
    const auto is_fixed = [&](const std::string& operand) {
      return is_extent(operand) || is_constant(model, operand);
    };
    if (node.op_type == "Shape" || node.op_type == "Size" ||
        (node.op_type != "Range" && std::ranges::any_of(node.inputs, is_extent) &&
         std::ranges::all_of(node.inputs, is_fixed)))
      extents.insert(node.outputs.begin(), node.outputs.end());
  }
  return extents;
}

Origins origins_of_floats(const Model& model, bool takes_float32) {
  const auto is_live_float = [&](const std::string& tensor) {
    return !tensor.empty() && value_info(model, tensor).dtype == DType::Float32 &&
           !is_constant(model, tensor);
  };
  const std::set<std::string> extents = extents_in(model);
  const std::set<std::string> boxes = box_sources(model);
  Origins origins;
  for (const std::string& input : model.inputs()) {
    if (takes_float32 && is_live_float(input)) origins[input] = kFloatInput;
  }
  for (const Node& node : model.nodes()) {
    if (std::ranges::none_of(node.outputs, is_live_float) || !carries_bits(model, node) ||
        extents.contains(node.outputs.front()))
      continue;
    unsigned all = own_origins(model, node);
    if (changes_layout(node) && boxes.contains(node.outputs.front())) all |= kMovedBoxes;
    const unsigned kept = only_moves_data(node) || node.op_type == "Cast" ? ~0U : ~(kUnchanged | kMovedBoxes);
    for (const std::string& operand : node.inputs) all |= origins_at(origins, operand) & kept;
    for (const std::string& result : node.outputs) {
      if (all != 0 && is_live_float(result)) origins[result] = all;
    }
  }
  return origins;
}

/// How a node turns a small relative error of some operands into a large one.
struct WideUse {
  std::string purpose;
  unsigned origins = 0;
  std::vector<std::string> operands;
};

std::optional<WideUse> wide_use(const Model& model, const Node& node, const Origins& origins) {
  const auto use = [&](const char* purpose, unsigned matter, std::vector<std::string> operands) {
    std::erase_if(operands,
                  [&](const auto& operand) { return (origins_at(origins, operand) & matter) == 0; });
    return operands.empty() ? std::nullopt : std::optional(WideUse{purpose, matter, operands});
  };
  const std::string type = qualified_type(node);
  if (node.inputs.empty() || node.outputs.empty()) return std::nullopt;
  if (is_periodic(node)) return use(kAngle, kInteger | kLargeOffset | kFloatInput, {node.inputs[0]});
  if (type == "Cast" && is_wide_integer(model, node.outputs[0]))
    return use("an index", kInteger | kLargeOffset, node.inputs);
  if (type == "RoiAlign" && node.inputs.size() > 1) return use("a sampling grid", ~0U, {node.inputs[1]});
  if (node.inputs.size() != 2) return std::nullopt;
  if (type == "GridSample") return use("a sampling grid", ~0U, {node.inputs[1]});

  const auto is_whole = [&](const std::string& operand) {
    return (origins_at(origins, operand) & kInteger) != 0;
  };
  if (type == "Sub" && std::ranges::all_of(node.inputs, is_whole))
    return use("a difference", kInteger, node.inputs);
  // A mask is compared with small numbers.
  const auto may_be_large = [&](const std::string& operand) {
    return is_whole(operand) || is_large_number(model, operand) || is_stored_table(model, operand);
  };
  if (compares(node) && std::ranges::all_of(node.inputs, may_be_large))
    return use("a comparison", kInteger, node.inputs);
  return std::nullopt;
}

}  // namespace

std::vector<WideChain> wide_chains(const Model& model, bool takes_float32) {
  const Origins origins = origins_of_floats(model, takes_float32);
  if (origins.empty()) return {};
  std::map<NodeIndex, WideUse> uses;
  // For each tensor on the way to a use, the origins that matter to that use.
  Origins wanted;
  for (const std::string& output : model.outputs()) {
    if (takes_float32) wanted[output] = origins_at(origins, output) & kUnchanged;
  }
  std::vector<NodeIndex> members;
  for (NodeIndex index = model.nodes().size(); index-- > 0;) {
    const Node& node = model.nodes()[index];
    unsigned needs = 0;
    for (const std::string& result : node.outputs) needs |= origins_at(wanted, result);
    for (const std::string& operand : node.inputs) {
      if (const unsigned both = needs & origins_at(origins, operand)) wanted[operand] |= both;
    }
    if (const std::optional<WideUse> use = wide_use(model, node, origins)) {
      uses[index] = *use;
      for (const std::string& operand : use->operands) wanted[operand] |= use->origins & origins.at(operand);
    }
    if (needs != 0 || uses.contains(index)) members.push_back(index);
  }
  std::ranges::reverse(members);

  std::vector<WideChain> chains;
  for (const std::vector<NodeIndex>& nodes : connected_pieces(model, members)) {
    WideChain& chain = chains.emplace_back(nodes);
    for (const NodeIndex index : nodes) {
      if (!uses.contains(index)) continue;
      if (chain.operands.empty()) chain.purpose = uses.at(index).purpose;
      chain.operands.insert(uses.at(index).operands.begin(), uses.at(index).operands.end());
    }
  }
  return chains;
}

std::set<std::string> box_sources(const Model& model) {
  std::set<std::string> boxes;
  for (const Node& node : model.nodes()) {
    if (node.op_type == "RoiAlign" && node.inputs.size() > 1) boxes.insert(node.inputs[1]);
  }
  return boxes.empty() ? boxes : with_sources(model, boxes, changes_layout);
}

bool holds_cast_integers(const Model& model, const std::string& tensor) {
  return (origins_at(origins_of_floats(model, false), tensor) & kUnchanged) != 0;
}

std::set<std::string> sources_of(const Model& model, const std::vector<WideChain>& chains) {
  std::set<std::string> operands;
  for (const WideChain& chain : chains) operands.insert(chain.operands.begin(), chain.operands.end());
  return with_sources(model, operands, [&](const Node& node) {
    return carries_bits(model, node) && value_info(model, node.outputs.front()).dtype != DType::Bool;
  });
}

}  // namespace opsmith::graph
