#pragma once
#include <vector>

#include "graph/model.h"

// Private to this module: blocks of two matmuls that one operator does better than their nodes do.
// Each block's nodes are ascending, and only its last has a result that other nodes read.
namespace opsmith::scan {

/// A core's program memory bounds what one kernel can do, so no candidate has many more nodes than this.
inline constexpr std::size_t kMostFusedNodes = 64;

/// MatMul, scale, mask, Softmax and MatMul, with the nodes that split and join the heads.
[[nodiscard]] std::vector<std::vector<graph::NodeIndex>> attention_blocks(const graph::Model& model);

/// Each attention that reads a static cache, with the scatters that update it and the views of the cache
/// around those. Unlike other blocks, it also gives out the cache.
[[nodiscard]] std::vector<std::vector<graph::NodeIndex>> cached_attention_blocks(const graph::Model& model);

/// A matmul by weights, its bias, an activation, and another matmul by weights with its bias.
[[nodiscard]] std::vector<std::vector<graph::NodeIndex>> feed_forward_blocks(const graph::Model& model);

}  // namespace opsmith::scan
