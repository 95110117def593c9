#include "reference/product_values.h"

#include <algorithm>
#include <cmath>
#include <set>

#include "graph/analysis/packed_product.h"
#include "graph/analysis/products.h"
#include "graph/analysis/shapes.h"
#include "graph/op_traits.h"
#include "reference/uses.h"

namespace opsmith::reference {
namespace {

using graph::ProductKind;

constexpr double kMaskedShare = 0.25;
constexpr double kMaskedScore = -10000;
/// The deviation of bytes that are spread over their whole range.
constexpr double kByteDeviation = 74;

Values mask_values(double off, double on) {
  return {Values::Kind::Mask, {kMaskedShare, off, on}};
}

graph::NodeIndex index_in(const graph::Model& model, const graph::Node& node) {
  return &node - model.nodes().data();
}

/// The nodes that the result of `start` reaches, up to and including the next products.
std::vector<const graph::Node*> nodes_after(const graph::Model& model, const graph::Node& start) {
  std::vector<const graph::Node*> after;
  std::set<std::string> reached(start.outputs.begin(), start.outputs.end());
  reached.erase("");
  for (graph::NodeIndex index = index_in(model, start) + 1; index < model.nodes().size(); ++index) {
    const graph::Node& node = model.nodes()[index];
    if (std::ranges::none_of(node.inputs, [&](const std::string& input) { return reached.contains(input); }))
      continue;
    after.push_back(&node);
    if (!graph::product_kind(node)) reached.insert(node.outputs.front());
  }
  return after;
}

bool is_attention_softmax(const graph::Model& model, const graph::Node& node) {
  return node.op_type == "Softmax" &&
         std::ranges::any_of(nodes_after(model, node),
                             [](const graph::Node* next) { return next->op_type == "MatMul"; });
}

/// Whether the node helps to make the scores of an attention that is spelled out in nodes.
bool makes_scores(const graph::Model& model, const graph::Node& node) {
  return std::ranges::any_of(nodes_after(model, node),
                             [&](const graph::Node* next) { return is_attention_softmax(model, *next); });
}

bool weighs_values(const graph::Model& model, const graph::Node& matmul) {
  return std::ranges::any_of(model.nodes(), [&](const graph::Node& node) {
    return node.op_type == "Softmax" && std::ranges::count(nodes_after(model, node), &matmul) > 0;
  });
}

/// How many terms each result of a matmul or a convolution sums.
double fan_in(const graph::Model& model, const graph::Node& node) {
  const std::vector<graph::Product> products = graph::products_of(model, index_in(model, node));
  if (products.empty()) return 1;
  if (node.op_type != "ConvTranspose") return static_cast<double>(products.front().depth);
  const auto results =
      static_cast<double>(element_count(graph::require_static_type(model, node.outputs[0]).shape));
  return std::max(1.0, products.front().macs() / results);
}

/// Empty unless the use is as the weights of a matmul or a convolution.
std::optional<double> fan_in_as_weights(const graph::Model& model, const Use& use) {
  const graph::Node& node = *use.node;
  const std::optional<ProductKind> kind = graph::product_kind(node);
  if ((kind != ProductKind::MatMul && kind != ProductKind::Convolution) ||
      use.position != graph::weights_position(node))
    return std::nullopt;
  // Attention has a scale of its own for the keys, and its values are averaged.
  if (node.op_type == "MatMul" && (makes_scores(model, node) || weighs_values(model, node)))
    return std::nullopt;
  return fan_in(model, node);
}

std::optional<Values> recurrent_values(const graph::Model& model, const Use& use) {
  const std::vector<graph::Product> products = graph::products_of(model, index_in(model, *use.node));
  const auto reach = [&](std::size_t product) {
    return products.empty() ? 1 : shortened(1 / std::sqrt(static_cast<double>(products[product].depth)));
  };
  switch (use.position) {
    case 0:
      return std::nullopt;
    case 1:
      return Values{Values::Kind::Normal, {0, reach(0)}};
    case 2:
      // With normal ones, the state of a small layer may grow without end.
      return uniform_values(-reach(1), reach(1));
    case 4:
      return uniform_values(1, static_cast<double>(steps_of(model, *use.node).extent.value_or(1)));
    default:
      return uniform_values(-1, 1);
  }
}

std::optional<Values> attention_values(const graph::Model& model, const Use& use, DType dtype) {
  const graph::AttentionExtents extents =
      graph::attention_extents(model, index_in(model, *use.node)).value_or(graph::AttentionExtents{});
  const auto keys = static_cast<double>(extents.keys);
  if (is_operand(use, "Attention", 3) || is_operand(use, "MultiHeadAttention", 5) ||
      is_operand(use, "GroupQueryAttention", 10))
    return is_float(dtype) ? mask_values(kMaskedScore, 0) : mask_values(0, 1);
  if (is_operand(use, "Attention", 6))
    return uniform_values(std::min(keys, static_cast<double>(extents.queries)), keys);
  if (is_operand(use, "MultiHeadAttention", 4)) {
    const auto dimensions = graph::value_info(model, use.node->inputs[4]).dimensions;
    return dimensions && dimensions->size() == 1 ? uniform_values(1, keys) : mask_values(0, 1);
  }
  if (use.node->op_type != "GroupQueryAttention") return std::nullopt;
  switch (use.position) {
    case 5:
      // The position of the last key. Only a single new token may follow fewer keys than there is room for.
      return uniform_values(extents.queries == 1 ? 0 : keys - 1, keys - 1);
    case 6:
      return uniform_values(keys, keys);
    case 7:
    case 8:
      return uniform_values(-1, 1);
    case 9:
      return uniform_values(0, keys - 1);
    default:
      return std::nullopt;
  }
}

/// For an operand of the nodes between the two matmuls of an attention.
std::optional<Values> score_mask_values(const graph::Model& model, const Use& use, DType dtype) {
  const graph::Node& node = *use.node;
  if (!makes_scores(model, node)) return std::nullopt;
  if (is_operand(use, "Where", 0))
    return graph::is_constant(model, node.inputs[1]) ? mask_values(1, 0) : mask_values(0, 1);
  if (node.op_type == "Add" && is_float(dtype)) return mask_values(kMaskedScore, 0);
  const bool is_inverted = is_operand(use, "Sub", 1) && is_constant_one(model, node.inputs[0]);
  if (is_inverted || node.op_type == "Not" || node.op_type == "Equal") return mask_values(0, 1);
  return std::nullopt;
}

/// What a scale or a zero point belongs to.
struct Quantized {
  bool is_scale = false;
  bool is_result = false;
  /// Set for weights.
  std::optional<double> fan_in;
  DType dtype = DType::Int8;
};

std::optional<Quantized> quantized_at(const graph::Model& model, const Use& use) {
  const graph::Node& node = *use.node;
  const std::size_t owner = use.position / 3 * 3;
  if (requantizes(node)) {
    if (use.position == 6 || use.position == 7)
      return Quantized{.is_scale = use.position == 6, .is_result = true};
    if (use.position == owner || use.position > 7) return std::nullopt;
    return Quantized{.is_scale = use.position == owner + 1,
                     .fan_in = fan_in_as_weights(model, {&node, owner}),
                     .dtype = dtype_of(model, node.inputs[owner])};
  }
  if (use.position == 0 || traits_of(node).scales.empty()) return std::nullopt;
  Quantized quantized{.is_scale = use.position == 1,
                      .is_result = node.op_type == "QuantizeLinear",
                      .dtype = dtype_of(model, node.inputs[0])};
  for (const Use& next : final_uses(model, node.outputs.at(0))) {
    if (const auto terms = fan_in_as_weights(model, next)) quantized.fan_in = terms;
  }
  return quantized;
}

std::optional<Values> quantization_values(const Quantized& quantized, DType dtype) {
  if (!quantized.is_scale) {
    if (size_of(dtype) > 1) return std::nullopt;
    // Operands whose means are both far from their zero points would add up to saturation.
    const double reach = quantized.fan_in ? 2 : 8;
    const double middle = dtype == DType::UInt8 ? 128 : 0;
    return uniform_values(middle - reach, middle + reach);
  }
  // Four deviations to either end.
  if (quantized.is_result) return uniform_values(0.03, 0.05);
  if (quantized.dtype == DType::Int32) return uniform_values(1e-4, 2e-4);
  const double scale = 1 / kByteDeviation / std::sqrt(quantized.fan_in.value_or(1));
  return uniform_values(shortened(0.75 * scale), shortened(1.25 * scale));
}

/// Scales of either sign and far apart, as a quantiser writes them, show one that is taken from another
/// block.
std::optional<Values> packed_values(const graph::Model& model, const Use& use, DType dtype) {
  const double codes = std::exp2(graph::packed_format(*use.node).bits);
  if (use.position == graph::packed::kZeroPoints && is_float(dtype)) return uniform_values(0, codes - 1);
  if (use.position != graph::packed::kScales) return std::nullopt;
  const double scale = 256 / codes / kByteDeviation / std::sqrt(fan_in(model, *use.node));
  return Values{Values::Kind::Signed, {shortened(0.5 * scale), shortened(1.5 * scale)}};
}

std::optional<Values> product_values_at(const graph::Model& model, const Use& use, DType dtype) {
  const std::optional<ProductKind> kind = graph::product_kind(*use.node);
  if (graph::is_packed_product(*use.node)) return packed_values(model, use, dtype);
  if (kind == ProductKind::Recurrent) return recurrent_values(model, use);
  if (kind == ProductKind::Attention) return attention_values(model, use, dtype);
  if (const std::optional<Quantized> quantized = quantized_at(model, use))
    return quantization_values(*quantized, dtype);
  if (is_operand(use, "QLinearConv", 8)) {
    const double sums = shortened(kByteDeviation * kByteDeviation * std::sqrt(fan_in(model, *use.node)));
    return uniform_values(-sums, sums);
  }
  if (is_operand(use, "DequantizeLinear", 0) && dtype == DType::Int32) return uniform_values(-5000, 5000);
  if (const std::optional<double> terms = fan_in_as_weights(model, use); terms && is_float(dtype))
    return Values{Values::Kind::Normal, {0, shortened(1 / std::sqrt(*terms))}};
  return score_mask_values(model, use, dtype);
}

}  // namespace

std::optional<Values> product_values(const graph::Model& model, const std::string& input) {
  if (!graph::has_products(model)) return std::nullopt;
  for (const Use& use : final_uses(model, input)) {
    if (std::optional<Values> values = product_values_at(model, use, dtype_of(model, input))) return values;
  }
  return std::nullopt;
}

bool has_oversized_heads(const graph::Model& bound) {
  constexpr std::int64_t kLargestHead = 256;
  return std::ranges::any_of(bound.nodes(), [&](const graph::Node& node) {
    const std::vector<graph::Product> products = graph::products_of(bound, index_in(bound, node));
    if (products.empty()) return false;
    const bool is_whole = graph::product_kind(node) == ProductKind::Attention;
    const bool is_part = node.op_type == "MatMul";
    return (products.front().depth > kLargestHead && (is_whole || (is_part && makes_scores(bound, node)))) ||
           (products.back().columns > kLargestHead && (is_whole || (is_part && weighs_values(bound, node))));
  });
}

bool exponentiates_products(const graph::Model& model) {
  return std::ranges::any_of(model.nodes(), [&](const graph::Node& node) {
    if (!graph::product_kind(node)) return false;
    return graph::product_kind(node) == ProductKind::Attention ||
           std::ranges::any_of(nodes_after(model, node), [](const graph::Node* next) {
             return next->op_type == "Exp" || next->op_type == "Softmax";
           });
  });
}

graph::Dimension steps_of(const graph::Model& model, const graph::Node& layer) {
  const auto dimensions = graph::value_info(model, layer.inputs.at(0)).dimensions;
  if (!dimensions || dimensions->size() != 3) return {};
  const auto layout = layer.attributes.find("layout");
  return dimensions->at(
      layout != layer.attributes.end() && layout->second == graph::Attribute(std::int64_t{1}) ? 1 : 0);
}

}  // namespace opsmith::reference
