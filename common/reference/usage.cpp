#include "reference/usage.h"

#include <algorithm>
#include <set>

#include "graph/shapes.h"

namespace opsmith::reference {
namespace {

/// One operand of one node.
struct Use {
  const graph::Node* node;
  std::size_t position;
};

bool passes_values_on(const Use& use) {
  static const std::set<std::string> carriers{"Cast",     "Expand",    "Flatten",  "Gather",
                                              "Identity", "Reshape",   "Slice",    "Squeeze",
                                              "Tile",     "Transpose", "Unsqueeze"};
  return use.node->op_type == "Concat" || (use.position == 0 && carriers.contains(use.node->op_type));
}

/// Where the input's values end up, past nodes that only rearrange or convert them.
std::vector<Use> final_uses(const graph::Model& model, const std::string& input) {
  std::vector<Use> uses;
  std::set<std::string> seen{input};
  for (std::vector<std::string> pending{input}; !pending.empty();) {
    const std::string tensor = pending.back();
    pending.pop_back();
    for (const graph::NodeIndex reader : model.readers(tensor)) {
      const graph::Node& node = model.nodes()[reader];
      for (std::size_t position = 0; position < node.inputs.size(); ++position) {
        if (node.inputs[position] != tensor) continue;
        if (!passes_values_on({&node, position})) {
          uses.push_back({&node, position});
        } else if (seen.insert(node.outputs.at(0)).second) {
          pending.push_back(node.outputs[0]);
        }
      }
    }
  }
  return uses;
}

/// How many values an index may take at this use. A free extent is only known to be at least 1.
std::optional<std::int64_t> index_count(const graph::Model& model, const Use& use) {
  const graph::Node& node = *use.node;
  if (use.position != 1 || !(node.op_type.starts_with("Gather") || node.op_type.starts_with("Scatter")))
    return std::nullopt;
  const auto dimensions = graph::value_info(model, node.inputs[0]).dimensions;
  if (!dimensions || dimensions->empty()) return 1;
  const auto extent = [](const graph::Dimension& dimension) { return dimension.extent.value_or(1); };
  if (node.op_type.ends_with("ND")) return extent(std::ranges::min(*dimensions, {}, extent));
  const auto found = node.attributes.find("axis");
  const auto* written = found == node.attributes.end() ? nullptr : std::get_if<std::int64_t>(&found->second);
  const std::int64_t rank = std::ssize(*dimensions);
  const std::int64_t axis = written == nullptr ? 0 : (*written % rank + rank) % rank;
  return extent((*dimensions)[axis]);
}

bool is_constant_one(const graph::Model& model, const std::string& tensor) {
  const auto type = graph::static_type(model, tensor);
  const auto value =
      type && element_count(type->shape) == 1 ? graph::constant_value(model, tensor) : std::nullopt;
  return value && to_doubles(*value).front() == 1;
}

DType dtype_of(const graph::Model& model, const std::string& tensor) {
  return graph::value_info(model, tensor).dtype.value_or(DType::Float32);
}

}  // namespace

std::optional<Values> required_values(const graph::Model& model, const std::string& input) {
  const std::vector<Use> uses = final_uses(model, input);
  if (is_float(dtype_of(model, input))) {
    const bool is_scale = std::ranges::any_of(uses, [](const Use& use) {
      return use.position > 0 &&
             (use.node->op_type.ends_with("uantizeLinear") || use.node->op_type.starts_with("QLinear"));
    });
    return is_scale ? std::optional(Values{Values::Kind::Uniform, {0.01, 0.05}}) : std::nullopt;
  }
  std::vector<std::int64_t> counts;
  for (const Use& use : uses) {
    if (const auto count = index_count(model, use)) counts.push_back(*count);
  }
  if (!counts.empty())
    return Values{Values::Kind::Uniform, {0, static_cast<double>(std::ranges::min(counts) - 1)}};
  const bool divides = std::ranges::any_of(uses, [](const Use& use) {
    return use.position == 1 && (use.node->op_type == "Div" || use.node->op_type == "Mod");
  });
  return divides ? std::optional(Values{Values::Kind::Uniform, {1, 10}}) : std::nullopt;
}

bool is_used_as_mask(const graph::Model& model, const std::string& input) {
  const DType dtype = dtype_of(model, input);
  // Floats and bytes may as well be pixels or samples.
  if (is_float(dtype) || dtype == DType::Int8 || dtype == DType::UInt8) return false;
  return std::ranges::any_of(final_uses(model, input), [&](const Use& use) {
    const graph::Node& node = *use.node;
    if (node.op_type == "Sub") return use.position == 1 && is_constant_one(model, node.inputs[0]);
    if (node.op_type == "Mul") return is_float(dtype_of(model, node.outputs.at(0)));
    return node.op_type == "And" || node.op_type == "Not" || (node.op_type == "Where" && use.position == 0);
  });
}

Values plain_values(DType dtype) {
  if (is_float(dtype)) return {};
  switch (dtype) {
    case DType::Bool:
      return {Values::Kind::Uniform, {0, 1}};
    case DType::Int8:
      return {Values::Kind::Uniform, {-128, 127}};
    case DType::UInt8:
      return {Values::Kind::Uniform, {0, 255}};
    case DType::Int16:
    case DType::Int32:
    case DType::Int64:
      return {Values::Kind::Uniform, {-10, 10}};
    default:
      return {Values::Kind::Uniform, {0, 10}};
  }
}

}  // namespace opsmith::reference
