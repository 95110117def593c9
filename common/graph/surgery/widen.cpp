// Regions that take in their neighbours, and the pieces that a set of nodes falls into.

#include <algorithm>
#include <numeric>
#include <set>

#include "graph/analysis/analysis.h"
#include "graph/analysis/dynamic_products.h"
#include "graph/op_traits.h"
#include "graph/surgery/boundary.h"
#include "graph/surgery/selection.h"

namespace opsmith::graph {
namespace {

bool only_rearranges(const Node& node) {
  return (has_trait(node, kReshapes) && !is_elementwise(node)) || qualified_type(node) == "Transpose";
}

/// Grows one region. `owned` marks the nodes of all regions.
class RegionGrower {
 public:
  RegionGrower(const Model& model, Widening widening, std::vector<bool>& owned, const Region& region)
      : model_(model),
        widening_(widening),
        owned_(owned),
        members_(region.nodes.begin(), region.nodes.end()) {}

  [[nodiscard]] std::vector<NodeIndex> grown() {
    for (std::size_t before = 0; before != members_.size();) {
      before = members_.size();
      for (const NodeIndex index : std::vector(members_.begin(), members_.end())) {
        absorb_producers(model_.nodes()[index]);
        absorb_readers(model_.nodes()[index]);
        if (widening_.qdq) absorb_all(dynamic_products(model_, index));
      }
    }
    return {members_.begin(), members_.end()};
  }

 private:
  void absorb_producers(const Node& member) {
    for (const std::string& tensor : member.inputs) {
      const std::optional<NodeIndex> producer = model_.producer(tensor);
      if (!producer || has_other_use(tensor, [&](NodeIndex reader) { return members_.contains(reader); }))
        continue;
      const Node& node = model_.nodes()[*producer];
      const bool is_variable = !model_.data().analysis().is_constant(tensor);
      const bool is_quantizer =
          has_trait(node, kOpensBracket) || (has_trait(node, kRoundsBlocks) && is_variable);
      if ((widening_.layout && only_rearranges(node) && is_variable) || (widening_.qdq && is_quantizer))
        absorb(*producer);
    }
  }

  void absorb_readers(const Node& member) {
    for (const std::string& tensor : member.outputs) {
      for (const NodeIndex reader : model_.readers(tensor)) {
        const Node& node = model_.nodes()[reader];
        const bool is_wanted =
            (widening_.layout && only_rearranges(node)) || (widening_.qdq && has_trait(node, kClosesBracket));
        if (is_wanted && node.inputs.front() == tensor &&
            !has_other_use(tensor, [&](NodeIndex other) { return other == reader; }))
          absorb(reader);
      }
    }
  }

  /// Absorbing across a tensor that is needed elsewhere would give the region one more output.
  template <typename Predicate>
  [[nodiscard]] bool has_other_use(const std::string& tensor, Predicate is_ours) const {
    const TensorLinks& links = model_.data().tensors.at(tensor);
    return links.is_graph_output || std::ranges::any_of(links.readers, [&](NodeIndex reader) {
             return !is_ours(reader) && !model_.data().analysis().reads_only_shape(reader);
           });
  }

  void absorb(NodeIndex index) { absorb_all({index}); }

  void absorb_all(std::vector<NodeIndex> nodes) {
    std::erase_if(nodes, [&](NodeIndex index) { return members_.contains(index); });
    if (nodes.empty() || std::ranges::any_of(nodes, [&](NodeIndex index) { return owned_[index]; })) return;
    std::set<NodeIndex> wider = members_;
    wider.insert(nodes.begin(), nodes.end());
    if (!detour(model_, {wider.begin(), wider.end()}).empty()) return;
    members_ = std::move(wider);
    for (const NodeIndex index : nodes) owned_[index] = true;
  }

  const Model& model_;
  Widening widening_;
  std::vector<bool>& owned_;
  std::set<NodeIndex> members_;
};

}  // namespace

std::vector<Region> widen(const Model& model, std::vector<Region> regions, Widening widening) {
  if (!widening.layout && !widening.qdq) return regions;
  std::vector<bool> owned(model.nodes().size());
  for (const Region& region : regions) {
    for (const NodeIndex index : region.nodes) owned[index] = true;
  }
  for (Region& region : regions)
    region = make_region(model, RegionGrower(model, widening, owned, region).grown());
  return regions;
}

std::vector<std::vector<NodeIndex>> connected_pieces(const Model& model, std::vector<NodeIndex> nodes) {
  std::ranges::sort(nodes);
  nodes.erase(std::ranges::unique(nodes).begin(), nodes.end());
  // A forest over positions in `nodes`, in which each tree's root is its first node.
  std::vector<std::size_t> parents(nodes.size());
  std::iota(parents.begin(), parents.end(), 0);
  const auto root_of = [&](std::size_t at) {
    while (parents[at] != at) at = parents[at] = parents[parents[at]];
    return at;
  };
  for (std::size_t at = 0; at < nodes.size(); ++at) {
    for (const std::string& tensor : reads_of(model.nodes()[nodes[at]])) {
      const std::optional<NodeIndex> producer = model.producer(tensor);
      if (!producer || !std::ranges::binary_search(nodes, *producer)) continue;
      const std::size_t ours = root_of(at);
      const std::size_t theirs = root_of(std::ranges::lower_bound(nodes, *producer) - nodes.begin());
      parents[std::max(ours, theirs)] = std::min(ours, theirs);
    }
  }
  std::vector<std::vector<NodeIndex>> pieces(nodes.size());
  for (std::size_t at = 0; at < nodes.size(); ++at) pieces[root_of(at)].push_back(nodes[at]);
  std::erase_if(pieces, [](const auto& piece) { return piece.empty(); });
  return pieces;
}

}  // namespace opsmith::graph
