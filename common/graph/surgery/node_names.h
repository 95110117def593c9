#pragma once
#include <string>
#include <vector>

#include "graph/model.h"

namespace opsmith::graph {

/// Private to this module: nodes by the names that a user knows them by. `model` must outlive it.
class NodeNames {
 public:
  explicit NodeNames(const Model& model);

  /// The first `most` nodes of that name, or else the producer of that tensor.
  [[nodiscard]] std::vector<NodeIndex> lookup(const std::string& name, std::size_t most = 2) const;
  /// The one node that `name` means. Throws InputError SEL001 or SEL002.
  [[nodiscard]] NodeIndex require(const std::string& name) const;
  /// The node's name if that means it alone, or else a tensor that it produces.
  [[nodiscard]] std::string word_for(NodeIndex index) const;
  /// No name is longer.
  [[nodiscard]] std::size_t longest() const { return longest_; }

 private:
  const Model& model_;
  /// The hash of each node's name, sorted: far cheaper to build than a map, for the few lookups of a command.
  std::vector<std::pair<std::size_t, NodeIndex>> by_hash_;
  std::size_t longest_ = 0;
};

}  // namespace opsmith::graph
