#pragma once
#include <string>
#include <vector>

#include "graph/model.h"

namespace opsmith::graph {

/// Nodes that one node could replace: no path leaves them and comes back.
struct Region {
  /// Ascending. Constant nodes and static shape computations are never members: their values are constants.
  std::vector<NodeIndex> nodes;
  /// The tensors that it reads and does not produce, each once, in order of first use. No constants.
  std::vector<std::string> inputs;
  /// The constants that it reads and does not produce, in the same order.
  std::vector<std::string> constants;
  /// The tensors that it produces and that another node or the graph's caller reads, in order of production.
  std::vector<std::string> outputs;
};

/// All nodes that `words` select, in the language of graph/selection.h.
/// Throws InputError SEL001 (unknown, with near matches), SEL002 (several nodes have that name) or SEL005.
[[nodiscard]] std::vector<NodeIndex> find_nodes(const Model& model, const std::vector<std::string>& words);

/// For each node, a word that find_nodes reads as that node alone: its name, or else a tensor that it
/// produces.
[[nodiscard]] std::vector<std::string> node_words(const Model& model, const std::vector<NodeIndex>& nodes);

/// Throws InputError SEL003 if a path leaves the nodes and comes back, and SEL004 if they compute nothing
/// that is used.
[[nodiscard]] Region make_region(const Model& model, std::vector<NodeIndex> nodes);

/// The first of select_regions.
[[nodiscard]] Region select(const Model& model, const std::vector<std::string>& words);

/// The region as a model of its own. Names, types and symbolic dimensions stay; its constants and the local
/// functions that it calls travel with it.
[[nodiscard]] Model cut(const Model& model, const Region& region);

}  // namespace opsmith::graph
