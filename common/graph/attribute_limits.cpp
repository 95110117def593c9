#include "graph/attribute_limits.h"

#include <array>
#include <limits>

#include "base/diagnostic.h"
#include "base/text.h"
#include "graph/analysis.h"
#include "graph/shapes.h"

namespace opsmith::graph {
namespace {

struct AttributeLimit {
  std::string_view op_type;
  std::string_view attribute;
  std::int64_t least = 1;
  std::int64_t most = std::numeric_limits<std::int64_t>::max();
};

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
  if (limit.least <= value && value <= limit.most) return;
  const std::string range =
      value < limit.least ? sformat("at least {}", limit.least) : sformat("at most {}", limit.most);
  throw InputError({.rule = "SPC001",
                    .where = spec.origin(),
                    .what = sformat("{}'s attribute {} is {}", limit.op_type, quote(limit.attribute), value),
                    .fix = "set it to " + range});
}

/// Beyond these, ONNX's inference divides by zero, reads out of bounds or exhausts the memory.
constexpr auto kInferenceLimits = std::to_array<AttributeLimit>({
    {"DepthToSpace", "blocksize", 1, 1 << 20},
    {"GatherND", "batch_dims", 0},
    {"Split", "num_outputs", 1, 1 << 20},
});

bool is_element_type(std::int64_t code) {
  return code > onnx::TensorProto::UNDEFINED && code <= onnx::TensorProto::DataType_MAX;
}

}  // namespace

std::optional<std::string> inference_hazard(const Analysis& analysis, const Node& node) {
  if (!node.domain.empty()) return std::nullopt;
  for (const AttributeLimit& limit : kInferenceLimits) {
    const auto value = limit.op_type == node.op_type ? given_integer(node, limit.attribute) : std::nullopt;
    if (value && (*value < limit.least || *value > limit.most))
      return sformat("{} cannot be {}", limit.attribute, *value);
  }
  for (const char* attribute : {"to", "dtype"}) {
    if (const auto code = given_integer(node, attribute); code && !is_element_type(*code))
      return sformat("{} is {}, which is none of ONNX's element types", attribute, *code);
  }
  if ((node.op_type != "OneHot" && node.op_type != "SplitToSequence") || node.inputs.size() < 2)
    return std::nullopt;
  const std::optional<TensorType> type = analysis.static_type(node.inputs[1]);
  if (!type) return std::nullopt;
  if (node.op_type == "OneHot") {
    if (element_count(type->shape) != 1) return "the depth must be one number";
  } else if (const auto length = type->shape.empty() ? analysis.value(node.inputs[1]) : std::nullopt) {
    if (to_doubles(*length).front() < 1) return "the length of the parts must be at least 1";
  }
  return std::nullopt;
}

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
