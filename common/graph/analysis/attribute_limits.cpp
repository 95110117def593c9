#include "graph/analysis/attribute_limits.h"

#include <array>

#include "base/diagnostic.h"
#include "base/text.h"
#include "graph/analysis/shapes.h"

namespace opsmith::graph {
namespace {

constexpr auto kAttributeLimits = std::to_array<AttributeLimit>({
    {"DequantizeLinear", "block_size", 0},
    {"GlobalLpPool", "p"},
    {"GroupNormalization", "num_groups"},
    {"LRN", "size"},
    {"LpNormalization", "p", 1, 2},
    {"LpPool", "p"},
    {"QuantizeLinear", "block_size", 0},
    {"RotaryEmbedding", "rotary_embedding_dim", 0},
});

std::optional<std::int64_t> given_integer(const Node& node, std::string_view attribute) {
  const auto found = node.attributes.find(std::string(attribute));
  if (found == node.attributes.end() || !std::holds_alternative<std::int64_t>(found->second)) return {};
  return std::get<std::int64_t>(found->second);
}

void require_in_range(const Model& spec, const AttributeLimit& limit, std::int64_t value) {
  if (limit.allows(value)) return;
  const std::string range =
      value < limit.least ? sformat("at least {}", limit.least) : sformat("at most {}", limit.most);
  throw InputError({.rule = "SPC001",
                    .where = spec.origin(),
                    .what = sformat("{}'s attribute {} is {}", limit.op_type, quote(limit.attribute), value),
                    .fix = "set it to " + range});
}

}  // namespace

void require_meaningful_attributes(const Model& spec) {
  for (const Node& node : spec.nodes()) {
    const std::string type = qualified_type(node);
    for (const AttributeLimit& limit : kAttributeLimits) {
      if (limit.op_type != type) continue;
      if (const auto value = given_integer(node, limit.attribute)) require_in_range(spec, limit, *value);
    }
    // Only an input without an axis for the heads needs their number.
    if (type != "RotaryEmbedding") continue;
    const auto dimensions = value_info(spec, node.inputs.at(0)).dimensions;
    if (dimensions && dimensions->size() == 3)
      require_in_range(spec, {"RotaryEmbedding", "num_heads"}, given_integer(node, "num_heads").value_or(0));
  }
}

}  // namespace opsmith::graph
