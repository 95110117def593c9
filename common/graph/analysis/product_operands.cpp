// Whether the operands of matmuls, convolutions, attention and recurrent layers suit each other.

#include "graph/analysis/packed_product.h"
#include "graph/analysis/products.h"
#include "graph/analysis/shaped_node.h"
#include "graph/op_traits.h"

namespace opsmith::graph {
namespace {

bool is_absent_or(const ShapedNode& node, std::size_t position, const Shape& shape) {
  return !node.has_operand(position) || node.operand(position) == shape;
}

bool is_absent_or_single(const ShapedNode& node, std::size_t position) {
  return !node.has_operand(position) || element_count(node.operand(position)) == 1;
}

/// Whether the scales and zero points of an integer product are single numbers, or else shapes for which
/// `fits_data` or `fits_weights` holds.
template <typename OfData, typename OfWeights>
bool quantization_fits(const ShapedNode& node, OfData fits_data, OfWeights fits_weights) {
  const auto fits = [&](std::size_t position, const auto& predicate) {
    return is_absent_or_single(node, position) || predicate(node.operand(position));
  };
  if (traits_of(node.node).zero_points.empty()) return true;
  if (!requantizes(node.node)) return fits(2, fits_data) && fits(3, fits_weights);
  return fits(1, fits_data) && fits(2, fits_data) && fits(4, fits_weights) && fits(5, fits_weights) &&
         is_absent_or_single(node, 6) && is_absent_or_single(node, 7);
}

bool matmul_operands_fit(const ShapedNode& node) {
  const Shape left = node.operand();
  const Shape right = node.operand(weights_position(node.node));
  if (node.node.op_type == "Gemm") {
    return left.at(node.integer("transA") != 0 ? 0 : 1) == right.at(node.integer("transB") != 0 ? 1 : 0) &&
           (!node.has_operand(2) || broadcasts_to(node.operand(2), node.result()));
  }
  const auto per_row = [&](const Shape& shape) {
    if (shape.size() == 1) return left.size() == 2 && shape[0] == left[0];
    return shape.size() == left.size() && shape.back() == 1 && broadcasts_to(shape, left);
  };
  const auto per_column = [&](const Shape& shape) {
    return right.size() > 1 && broadcasts_to(shape, right) && (shape.size() == 1 || shape.end()[-2] == 1);
  };
  return quantization_fits(node, per_row, per_column);
}

/// Inference rounds towards zero, and so finds one result where the padded image is a little too short.
bool filters_fit_image(const ShapedNode& node, const Shape& image, const Shape& window) {
  if (node.attribute<std::string>("auto_pad", "").starts_with("SAME")) return true;
  const Shape pads = node.attribute("pads", Shape(2 * window.size(), 0));
  const Shape dilations = node.attribute("dilations", Shape(window.size(), 1));
  for (std::size_t axis = 0; axis < window.size(); ++axis) {
    if (image[axis + 2] + pads.at(axis) + pads.at(axis + window.size()) <=
        (window[axis] - 1) * dilations.at(axis))
      return false;
  }
  return true;
}

/// Whether a transposed convolution can give the extents that its `output_shape` asks for.
bool reaches_output_shape(const ShapedNode& node, const Shape& image, const Shape& window) {
  if (!node.node.attributes.contains("output_shape")) return true;
  const Shape result = node.result();
  const Shape strides = node.attribute("strides", Shape(window.size(), 1));
  const Shape dilations = node.attribute("dilations", Shape(window.size(), 1));
  for (std::size_t axis = 0; axis < window.size(); ++axis) {
    const std::int64_t last_start = (image[axis + 2] - 1) * strides.at(axis);
    const std::int64_t reach = last_start + (window[axis] - 1) * dilations.at(axis) + strides[axis];
    if (result.at(axis + 2) <= last_start || result[axis + 2] > reach) return false;
  }
  return true;
}

bool convolution_operands_fit(const ShapedNode& node) {
  const Shape image = node.operand();
  const Shape filters = node.operand(weights_position(node.node));
  const std::int64_t groups = node.integer("group");
  if (image.size() < 3 || filters.size() != image.size() || groups < 1 || filters[0] % groups != 0)
    return false;
  const Shape window(filters.begin() + 2, filters.end());
  const Shape result = node.result();
  if (node.attribute("kernel_shape", window) != window || std::ranges::min(result) < 1) return false;
  const Shape channels{result[1]};
  if (node.node.op_type == "ConvTranspose")
    return image[1] == filters[0] && is_absent_or(node, 2, channels) &&
           reaches_output_shape(node, image, window);
  return image[1] == filters[1] * groups && filters_fit_image(node, image, window) &&
         is_absent_or(node, node.node.op_type == "Conv" ? 2 : 8, channels) &&
         quantization_fits(
             node, [](const Shape&) { return false; }, [&](const Shape& shape) { return shape == channels; });
}

bool recurrent_operands_fit(const ShapedNode& node) {
  const Shape data = node.operand();
  if (data.size() != 3 || node.operand(2).size() != 3) return false;
  const std::int64_t hidden = node.attribute("hidden_size", node.operand(2).back());
  const std::int64_t gates = node.node.op_type == "LSTM" ? 4 : node.node.op_type == "GRU" ? 3 : 1;
  const std::int64_t directions = node.attribute<std::string>("direction", "") == "bidirectional" ? 2 : 1;
  const bool is_batch_first = node.integer("layout") != 0;
  const std::int64_t batch = data[is_batch_first ? 0 : 1];
  const Shape state = is_batch_first ? Shape{batch, directions, hidden} : Shape{directions, batch, hidden};
  return node.operand(1) == Shape{directions, gates * hidden, data[2]} &&
         node.operand(2) == Shape{directions, gates * hidden, hidden} &&
         is_absent_or(node, 3, {directions, 2 * gates * hidden}) && is_absent_or(node, 4, {batch}) &&
         is_absent_or(node, 5, state) && is_absent_or(node, 6, state) &&
         is_absent_or(node, 7, {directions, 3 * hidden});
}

/// com.microsoft's operators broadcast a bias over batches and heads only.
bool score_bias_fits(const ShapedNode& node, std::size_t position, const Shape& scores) {
  if (!node.has_operand(position)) return true;
  const Shape bias = node.operand(position);
  return bias.size() == 4 && broadcasts_to(bias, scores) && bias[2] == scores[2] && bias[3] == scores[3];
}

bool grouped_operands_fit(const ShapedNode& node, const AttentionExtents& extents, const Shape& scores) {
  constexpr std::int64_t kHeadSizeStep = 8;
  if (node.has_operand(7)) {
    const Shape angles = node.operand(7);
    if (angles.size() != 2 || !is_absent_or(node, 8, angles) || angles[0] < extents.keys ||
        angles[1] % kHeadSizeStep != 0 || 2 * angles[1] > extents.head_size ||
        extents.head_size % (2 * kHeadSizeStep) != 0)
      return false;
  }
  // ONNX Runtime continues a prompt for one sequence at a time.
  const bool continues_prompt = extents.past_keys > 0 && extents.queries > 1;
  return extents.head_size % kHeadSizeStep == 0 && extents.value_size == extents.head_size &&
         extents.keys - extents.past_keys == extents.queries && (!continues_prompt || extents.batch == 1) &&
         node.has_operand(5) && element_count(node.operand(5)) == extents.batch &&
         is_absent_or_single(node, 6) && is_absent_or(node, 9, {extents.batch, extents.queries}) &&
         score_bias_fits(node, 10, scores) && is_absent_or(node, 11, {extents.heads});
}

bool attention_operands_fit(const ShapedNode& node, const AttentionExtents& extents) {
  const Shape scores{extents.batch, extents.heads, extents.queries, extents.keys};
  if (node.node.op_type == "GroupQueryAttention") return grouped_operands_fit(node, extents, scores);
  // ONNX Runtime never masks the keys of a lone query, where ONNX leaves it only the first new one.
  const bool is_causal = node.integer("is_causal") != 0 || node.integer("unidirectional") != 0;
  if (is_causal && extents.queries == 1 && extents.keys > extents.past_keys + 1) return false;
  if (node.node.op_type == "Attention") {
    if (!is_absent_or(node, 6, {extents.batch})) return false;
    if (!node.has_operand(3)) return true;
    const Shape mask = node.operand(3);
    return mask.size() >= 2 && broadcasts_to(mask, scores) && mask.back() == extents.keys;
  }
  const bool padding_fits = is_absent_or(node, 4, {extents.batch}) ||
                            is_absent_or(node, 4, {extents.batch, extents.keys}) ||
                            is_absent_or(node, 4, {extents.batch, extents.queries, extents.keys});
  return extents.key_heads == extents.heads && extents.heads == node.integer("num_heads") && padding_fits &&
         is_absent_or(node, 3, {extents.heads * (2 * extents.head_size + extents.value_size)}) &&
         score_bias_fits(node, 5, scores);
}

}  // namespace

bool product_operands_fit(const Model& model, NodeIndex index) {
  const ShapedNode node{model, plain_form(model, index)};
  switch (product_kind(node.node).value()) {
    case ProductKind::MatMul:
      return is_packed_product(node.node) || matmul_operands_fit(node);
    case ProductKind::Convolution:
      return convolution_operands_fit(node);
    case ProductKind::Recurrent:
      return recurrent_operands_fit(node);
    case ProductKind::Attention:
      break;
  }
  const std::optional<AttentionExtents> extents = attention_extents(model, index);
  return extents && attention_operands_fit(node, *extents);
}

}  // namespace opsmith::graph
