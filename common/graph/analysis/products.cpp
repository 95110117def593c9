#include "graph/analysis/products.h"

#include <functional>
#include <numeric>

#include "graph/analysis/einsum.h"
#include "graph/analysis/packed_product.h"
#include "graph/analysis/shaped_node.h"
#include "graph/op_traits.h"

namespace opsmith::graph {
namespace {

bool has_static_operands(const Model& model, const Node& node) {
  return std::ranges::all_of(
      node.inputs, [&](const std::string& input) { return input.empty() || static_type(model, input); });
}

/// The elements of one channel of an image or a filter.
std::int64_t plane_of(const Shape& shape) {
  return std::accumulate(shape.begin() + 2, shape.end(), std::int64_t{1}, std::multiplies{});
}

Product matmul_product(const ShapedNode& node) {
  const Shape left = node.operand();
  const Shape right = node.operand(weights_position(node.node));
  const Shape result = node.result();
  if (node.node.op_type == "Gemm")
    return {1, result[0], left[node.integer("transA") != 0 ? 0 : 1], result[1]};
  const bool is_packed = is_packed_product(node.node);
  const std::int64_t columns = is_packed ? result.back() : right.size() > 1 ? right.back() : 1;
  const std::int64_t all_rows = element_count(result) / std::max<std::int64_t>(1, columns);
  // Batches that share their right matrix are just more rows.
  if (is_packed || right.size() <= 2) return {1, all_rows, left.back(), columns};
  const std::int64_t rows = left.size() > 1 ? left.end()[-2] : 1;
  return {all_rows / std::max<std::int64_t>(1, rows), rows, left.back(), columns};
}

Product convolution_product(const ShapedNode& node) {
  const Shape image = node.operand();
  const Shape filters = node.operand(weights_position(node.node));
  const auto groups = std::max<std::int64_t>(1, node.integer("group"));
  // One filter meets each result; in a transposed convolution, each input element.
  if (node.node.op_type == "ConvTranspose")
    return {image[0] * groups, plane_of(image), filters[0] / groups, filters[1] * plane_of(filters)};
  return {image[0] * groups, plane_of(node.result()), filters[1] * plane_of(filters), filters[0] / groups};
}

std::vector<Product> recurrent_products(const ShapedNode& node) {
  const Shape data = node.operand();
  const Shape recurrence = node.operand(2);
  if (data.size() != 3 || recurrence.size() != 3) return {};
  const std::int64_t steps = data[0] * data[1] * recurrence[0];
  return {{steps, 1, data[2], recurrence[1]}, {steps, 1, recurrence[2], recurrence[1]}};
}

/// [batch, heads, length, size], of a tensor that is so already or is [batch, length, heads * size].
std::optional<Shape> by_heads(const Shape& shape, std::int64_t heads) {
  if (shape.size() == 4) return shape;
  if (shape.size() != 3 || heads < 1 || shape[2] % heads != 0) return std::nullopt;
  return Shape{shape[0], heads, shape[1], shape[2] / heads};
}

/// by_heads of the queries, keys and values, however the node packs them.
std::array<std::optional<Shape>, 3> attention_operands(const ShapedNode& node) {
  const std::int64_t heads = node.integer(node.node.domain.empty() ? "q_num_heads" : "num_heads");
  const auto key_heads = node.attribute<std::int64_t>("kv_num_heads", heads);
  const Shape queries = node.operand();
  const auto unpacked = [](const Shape& shape) { return Shape{shape[0], shape[2], shape[1], shape[4]}; };
  if (queries.size() == 5) return {unpacked(queries), unpacked(queries), unpacked(queries)};
  if (!node.has_operand(1)) {
    const std::optional<Shape> all = by_heads(queries, heads + 2 * key_heads);
    if (!all) return {};
    const Shape keys{all->at(0), key_heads, all->at(2), all->at(3)};
    return {Shape{keys[0], heads, keys[2], keys[3]}, keys, keys};
  }
  const Shape keys = node.operand(1);
  if (keys.size() == 5) return {by_heads(queries, heads), unpacked(keys), unpacked(keys)};
  if (!node.has_operand(2)) return {};
  return {by_heads(queries, heads), by_heads(keys, key_heads), by_heads(node.operand(2), key_heads)};
}

}  // namespace

std::optional<ProductKind> product_kind(const Node& node) {
  switch (traits_of(node).pattern) {
    case Pattern::MatMul:
      return ProductKind::MatMul;
    case Pattern::Convolution:
      return ProductKind::Convolution;
    case Pattern::Attention:
      return ProductKind::Attention;
    case Pattern::Recurrent:
      return ProductKind::Recurrent;
    default:
      return std::nullopt;
  }
}

bool has_products(const Model& model) {
  return std::ranges::any_of(model.nodes(), [](const Node& node) { return product_kind(node).has_value(); });
}

std::size_t weights_position(const Node& node) {
  return traits_of(node).weights;
}

std::optional<AttentionExtents> attention_extents(const Model& model, NodeIndex index) {
  if (!has_static_operands(model, model.nodes()[index])) return std::nullopt;
  const ShapedNode node{model, plain_form(model, index)};
  const auto [queries, keys, values] = attention_operands(node);
  if (!queries || !keys || !values) return std::nullopt;
  AttentionExtents extents{.batch = queries->at(0),
                           .heads = queries->at(1),
                           .key_heads = keys->at(1),
                           .queries = queries->at(2),
                           .keys = keys->at(2),
                           .head_size = queries->at(3),
                           .value_size = values->at(3)};
  const auto has_shapes = [&](const Shape& of_keys, const Shape& of_values, std::int64_t length) {
    return of_keys == Shape{extents.batch, extents.key_heads, length, extents.head_size} &&
           of_values == Shape{extents.batch, extents.key_heads, length, extents.value_size};
  };
  if (!has_shapes(*keys, *values, extents.keys) || extents.key_heads < 1 ||
      extents.heads % extents.key_heads != 0)
    return std::nullopt;

  const bool is_grouped = node.node.op_type == "GroupQueryAttention";
  const std::size_t past = is_grouped ? 3 : node.node.domain.empty() ? 4 : 6;
  if (node.has_operand(past)) {
    if (!node.has_operand(past + 1) || node.operand(past).size() != 4) return std::nullopt;
    extents.past_keys = node.operand(past)[2];
    if (!has_shapes(node.operand(past), node.operand(past + 1), extents.past_keys)) return std::nullopt;
  }
  // This operator's past may be a buffer with room to spare.
  if (const auto total =
          is_grouped && node.has_operand(6) ? constant_value(model, node.node.inputs[6]) : std::nullopt) {
    const auto used = static_cast<std::int64_t>(to_doubles(*total).at(0)) - extents.keys;
    if (used < 0 || used > extents.past_keys) return std::nullopt;
    extents.past_keys = used;
  }
  extents.keys += extents.past_keys;
  return extents;
}

std::vector<Product> products_of(const Model& model, NodeIndex index) {
  const std::optional<ProductKind> kind = product_kind(model.nodes()[index]);
  const std::optional<Equation> equation = equation_of(model, model.nodes()[index]);
  if ((!kind && !equation) || !has_static_operands(model, model.nodes()[index])) return {};
  if (equation) return products_of(model, *equation);
  const ShapedNode node{model, plain_form(model, index)};
  if (kind == ProductKind::Recurrent) return recurrent_products(node);
  if (kind == ProductKind::Attention) {
    const std::optional<AttentionExtents> extents = attention_extents(model, index);
    if (!extents) return {};
    const std::int64_t count = extents->batch * extents->heads;
    return {{count, extents->queries, extents->head_size, extents->keys},
            {count, extents->queries, extents->keys, extents->value_size}};
  }
  if (!static_type(model, node.node.outputs.at(0))) return {};
  return {kind == ProductKind::MatMul ? matmul_product(node) : convolution_product(node)};
}

}  // namespace opsmith::graph
