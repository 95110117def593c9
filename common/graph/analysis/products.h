#pragma once
#include <cstdint>
#include <optional>
#include <vector>

#include "graph/model.h"

// The matrix products inside matmuls, convolutions, attention and recurrent layers.
namespace opsmith::graph {

enum class ProductKind { MatMul, Convolution, Attention, Recurrent };

/// Empty for a node that multiplies no matrices.
[[nodiscard]] std::optional<ProductKind> product_kind(const Node& node);

[[nodiscard]] bool has_products(const Model& model);

/// The position of the operand that holds the weights of a matmul or a convolution.
[[nodiscard]] std::size_t weights_position(const Node& node);

/// `count` independent products of a [rows, depth] by a [depth, columns] matrix.
struct Product {
  std::int64_t count = 1;
  std::int64_t rows = 1;
  std::int64_t depth = 1;
  std::int64_t columns = 1;

  [[nodiscard]] double macs() const { return static_cast<double>(count) * rows * depth * columns; }
};

/// Empty unless the node's operands are static. Attention has that of the scores and that of the values,
/// before any mask. A recurrent layer has that of the input and that of the state.
[[nodiscard]] std::vector<Product> products_of(const Model& model, NodeIndex index);

struct AttentionExtents {
  std::int64_t batch = 1;
  std::int64_t heads = 1;
  std::int64_t key_heads = 1;
  std::int64_t queries = 1;
  /// Those of the past included.
  std::int64_t keys = 1;
  std::int64_t past_keys = 0;
  std::int64_t head_size = 1;
  std::int64_t value_size = 1;
};

/// Of an Attention, MultiHeadAttention or GroupQueryAttention node. Empty unless its queries, keys and values
/// are static and suit each other.
[[nodiscard]] std::optional<AttentionExtents> attention_extents(const Model& model, NodeIndex index);

/// Whether the operands of a node with products suit each other in the ways that ONNX's inference does not
/// check. Requires static tensors.
[[nodiscard]] bool product_operands_fit(const Model& model, NodeIndex index);

}  // namespace opsmith::graph
