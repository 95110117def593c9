#pragma once
#include <cstdint>
#include <vector>

#include "graph/model.h"

// com.microsoft.MatMulNBits: a product with weights that are codes of a few bits, with a scale and a zero
// point for each block of a column. Its attributes K and N only repeat what its operands' shapes say, so
// nothing reads them, and one spec serves all sizes.
namespace opsmith::graph {

/// The positions of its operands.
namespace packed {
enum : std::size_t { kData, kCodes, kScales, kZeroPoints, kGroups, kBias };
}

[[nodiscard]] bool is_packed_product(const Node& node);

struct PackedFormat {
  std::int64_t bits = 0;
  std::int64_t block_size = 0;

  [[nodiscard]] std::int64_t blocks(std::int64_t depth) const {
    return (depth + block_size - 1) / block_size;
  }
  /// Of a column's operand at `position`: its blocks of codes, its scales or its zero points.
  [[nodiscard]] std::int64_t per_column(std::size_t position, DType dtype, std::int64_t depth) const;
};

/// Both numbers are at least 1.
[[nodiscard]] PackedFormat packed_format(const Node& node);

/// `operands` has an entry for each of the node's. Throws std::runtime_error if their known extents disagree.
[[nodiscard]] ValueInfo packed_result(const Node& node, const std::vector<ValueInfo>& operands);

}  // namespace opsmith::graph
