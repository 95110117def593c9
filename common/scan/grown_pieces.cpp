#include "scan/grown_pieces.h"

#include <algorithm>
#include <map>
#include <ranges>

#include "graph/io/io.h"
#include "graph/op_traits.h"
#include "graph/spec/spec.h"
#include "graph/surgery/boundary.h"
#include "scan/blocks.h"
#include "scan/tensors.h"

namespace opsmith::scan {
namespace {

/// Such a Transpose moves single elements, which would spoil a fusion that pays without it.
bool moves_last_axis(const graph::Node& node) {
  if (node.op_type != "Transpose") return false;
  if (!node.attributes.contains("perm")) return true;
  const auto& order = std::get<std::vector<std::int64_t>>(node.attributes.at("perm"));
  return !order.empty() && order.back() != std::ssize(order) - 1;
}

class Grower {
 public:
  Grower(const graph::Model& model, std::set<graph::NodeIndex> free, const Options& options)
      : model_(model), free_(std::move(free)), options_(options) {}

  std::vector<Nodes> pieces() {
    std::vector<Nodes> found;
    while (!free_.empty()) {
      Nodes piece{free_.extract(std::prev(free_.end())).value()};
      if (is_view(piece.front()) || !generates(piece)) continue;
      while (piece.size() < kMostFusedNodes && grow(piece)) {
      }
      drop_leading_views(piece);
      found.push_back(piece);
    }
    std::ranges::sort(found);
    return found;
  }

 private:
  [[nodiscard]] bool is_view(graph::NodeIndex index) const {
    return has_trait(model_.nodes()[index], graph::kReshapes);
  }

  [[nodiscard]] std::set<graph::NodeIndex> producers_of(const Nodes& nodes) const {
    std::set<graph::NodeIndex> producers;
    for (const graph::NodeIndex index : nodes) {
      for (const std::string& input : live_inputs(model_, model_.nodes()[index])) {
        if (const auto producer = model_.producer(input)) producers.insert(*producer);
      }
    }
    return producers;
  }

  /// A model's layers ask the same questions.
  bool generates(const Nodes& nodes) try {
    const graph::Region region = graph::make_region(model_, nodes);
    const auto [answer, is_new] =
        answers_.try_emplace(graph::to_text(graph::make_spec(model_, region, "piece")));
    if (is_new) answer->second = can_generate(model_, region, options_);
    return answer->second;
  } catch (const InputError&) {
    return false;
  }

  /// A result that others read too is worth a further output only if it spares a pass, as a residual's sum
  /// does.
  [[nodiscard]] bool has_worthwhile_outputs(const Nodes& nodes) const {
    const std::vector<std::string> outputs = graph::escaping_tensors(model_, nodes);
    return std::ranges::all_of(outputs, [&](const std::string& output) {
      const graph::NodeIndex producer = model_.producer(output).value();
      return producer == nodes.back() ||
             (!graph::only_moves_data(model_.nodes()[producer]) &&
              device_bytes(model_, output) >= device_bytes(model_, outputs.back()));
    });
  }

  bool grow(Nodes& piece) {
    const std::set<graph::NodeIndex> producers = producers_of(piece);
    for (const graph::NodeIndex producer : producers | std::views::reverse) {
      if (!free_.contains(producer)) continue;
      Nodes wider = piece;
      wider.insert(std::ranges::lower_bound(wider, producer), producer);
      if (!has_worthwhile_outputs(wider) || !graph::detour(model_, wider).empty() || !generates(wider))
        continue;
      free_.erase(producer);
      piece = wider;
      return true;
    }
    return false;
  }

  /// They cost nothing where they are, and would tie the operator to one shape.
  void drop_leading_views(Nodes& piece) const {
    for (const graph::NodeIndex index : Nodes(piece)) {
      const std::set<graph::NodeIndex> producers = producers_of({index});
      if (is_view(index) && std::ranges::find_first_of(piece, producers) == piece.end())
        std::erase(piece, index);
    }
  }

  const graph::Model& model_;
  std::set<graph::NodeIndex> free_;
  const Options& options_;
  std::map<std::string, bool> answers_;
};

}  // namespace

std::vector<Nodes> grown_pieces(const graph::Model& model, const Nodes& scope,
                                const std::function<bool(graph::NodeIndex)>& is_member,
                                const Options& options) {
  std::set<graph::NodeIndex> members;
  std::ranges::copy_if(scope, std::inserter(members, members.end()), [&](graph::NodeIndex index) {
    return is_member(index) && !moves_last_axis(model.nodes()[index]);
  });
  return Grower(model, members, options).pieces();
}

}  // namespace opsmith::scan
