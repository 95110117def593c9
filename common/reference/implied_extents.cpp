#include "reference/implied_extents.h"

#include <algorithm>

#include "base/text.h"
#include "graph/analysis/products.h"

namespace opsmith::reference {
namespace {

/// A node's operands, whose extents are fixed or else those of symbols.
class OperandExtents {
 public:
  OperandExtents(const graph::Model& spec, graph::NodeIndex index, graph::Dims& symbols)
      : node(graph::plain_form(spec, index)), spec_(spec), symbols_(symbols) {}

  /// 0 for an operand that is left out.
  [[nodiscard]] std::size_t rank(std::size_t operand) const { return dimensions(operand).size(); }

  /// 1 if nothing is known.
  [[nodiscard]] std::int64_t get(std::size_t operand, std::size_t axis) const {
    if (axis >= rank(operand)) return 1;
    const auto found = symbols_.find(symbol(operand, axis));
    return dimensions(operand)[axis].extent.value_or(found == symbols_.end() ? 1 : found->second);
  }

  /// False unless a symbol stands there.
  bool set(std::size_t operand, std::size_t axis, std::int64_t extent) {
    const auto found = axis < rank(operand) ? symbols_.find(symbol(operand, axis)) : symbols_.end();
    if (found != symbols_.end()) found->second = std::max<std::int64_t>(1, extent);
    return found != symbols_.end();
  }

  template <typename T>
  [[nodiscard]] T attribute(const std::string& name, const T& otherwise) const {
    return node.attributes.contains(name) ? std::get<T>(node.attributes.at(name)) : otherwise;
  }
  [[nodiscard]] std::int64_t count(const std::string& name) const {
    return std::max<std::int64_t>(1, attribute<std::int64_t>(name, 1));
  }

  graph::Node node;

 private:
  [[nodiscard]] std::vector<graph::Dimension> dimensions(std::size_t operand) const {
    if (operand >= node.inputs.size() || node.inputs[operand].empty()) return {};
    return graph::value_info(spec_, node.inputs[operand])
        .dimensions.value_or(std::vector<graph::Dimension>{});
  }
  [[nodiscard]] std::string symbol(std::size_t operand, std::size_t axis) const {
    const std::string name = dimensions(operand)[axis].symbol;
    return name.empty() || name == "?" ? sformat("{}:{}", node.inputs[operand], axis) : name;
  }

  const graph::Model& spec_;
  graph::Dims& symbols_;
};

std::int64_t share_of(std::int64_t whole, std::int64_t parts) {
  return (whole + parts - 1) / parts;
}

void suit_convolution(OperandExtents& operands) {
  const std::size_t filters = graph::weights_position(operands.node);
  const std::int64_t groups = operands.count("group");
  const bool is_transposed = operands.node.op_type == "ConvTranspose";
  operands.set(filters, 0, share_of(operands.get(filters, 0), groups) * groups);
  if (!operands.set(0, 1, is_transposed ? operands.get(filters, 0) : operands.get(filters, 1) * groups))
    operands.set(filters, is_transposed ? 0 : 1, operands.get(0, 1) / (is_transposed ? 1 : groups));

  const Shape window = operands.attribute("kernel_shape", Shape{});
  const Shape dilations = operands.attribute("dilations", Shape{});
  for (std::size_t axis = 0; axis + 2 < operands.rank(0); ++axis) {
    if (axis < window.size()) operands.set(filters, axis + 2, window[axis]);
    const std::int64_t span =
        (operands.get(filters, axis + 2) - 1) * (axis < dilations.size() ? dilations[axis] : 1) + 1;
    if (!is_transposed) operands.set(0, axis + 2, std::max(operands.get(0, axis + 2), span));
  }
}

void suit_attention(OperandExtents& operands) {
  const bool is_standard = operands.node.domain.empty();
  const bool is_grouped = operands.node.op_type == "GroupQueryAttention";
  const std::size_t past = is_standard ? 4 : is_grouped ? 3 : 6;
  const bool has_past = operands.rank(past) > 0;
  if (operands.rank(0) == 3 && operands.rank(1) == 3) {
    const std::int64_t heads = operands.count(is_standard ? "q_num_heads" : "num_heads");
    const std::int64_t key_heads = is_standard || is_grouped ? operands.count("kv_num_heads") : heads;
    const std::int64_t size = has_past ? operands.get(past, 3) : share_of(operands.get(0, 2), heads);
    operands.set(0, 2, heads * size);
    operands.set(2, 2, key_heads * (has_past ? operands.get(past + 1, 3) : size));
    operands.set(1, 2, key_heads * size);
  }
  // GroupQueryAttention's past has room for the new keys.
  if (is_grouped) return;
  const std::int64_t fresh = operands.get(1, operands.rank(1) - 2);
  for (const std::size_t mask : is_standard ? std::vector<std::size_t>{3} : std::vector<std::size_t>{4, 5}) {
    if (operands.rank(mask) < 2) continue;
    const std::size_t last = operands.rank(mask) - 1;
    if (!operands.set(mask, last, fresh + (has_past ? operands.get(past, 2) : 0)))
      operands.set(past, 2, operands.get(mask, last) - fresh);
  }
}

}  // namespace

graph::Dims with_implied_extents(const graph::Model& spec, graph::Dims extents) {
  for (graph::NodeIndex index = 0; index < spec.nodes().size(); ++index) {
    const std::optional<graph::ProductKind> kind = graph::product_kind(spec.nodes()[index]);
    if (!kind) continue;
    OperandExtents operands(spec, index, extents);
    if (kind == graph::ProductKind::Convolution) suit_convolution(operands);
    if (kind == graph::ProductKind::Attention) suit_attention(operands);
  }
  return extents;
}

}  // namespace opsmith::reference
