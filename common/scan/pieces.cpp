#include "scan/pieces.h"

#include <algorithm>
#include <unordered_map>

#include "base/diagnostic.h"
#include "graph/analysis/node_facts.h"
#include "graph/spec/spec.h"
#include "graph/surgery/selection.h"
#include "ir/lower.h"
#include "scan/blocks.h"
#include "scan/tensors.h"

namespace opsmith::scan {

std::vector<Nodes> convex_pieces(const graph::Model& model, const Nodes& scope,
                                 const std::function<bool(graph::NodeIndex)>& is_member) {
  std::unordered_map<graph::NodeIndex, std::size_t> level_after;
  std::map<std::size_t, Nodes> levels;
  for (const graph::NodeIndex index : scope) {
    std::size_t level = 0;
    for (const std::string& input : live_inputs(model, model.nodes()[index])) {
      const std::optional<graph::NodeIndex> producer = model.producer(input);
      if (producer && level_after.contains(*producer)) level = std::max(level, level_after.at(*producer));
    }
    const bool joins = is_member(index);
    if (joins) levels[level].push_back(index);
    level_after[index] = joins ? level : level + 1;
  }
  std::vector<Nodes> pieces;
  for (const auto& [level, members] : levels) {
    for (const Nodes& whole : graph::connected_pieces(model, members)) {
      for (std::size_t first = 0; first < whole.size(); first += kMostFusedNodes) {
        const auto part = std::span(whole).subspan(first, std::min(kMostFusedNodes, whole.size() - first));
        std::ranges::move(graph::connected_pieces(model, {part.begin(), part.end()}),
                          std::back_inserter(pieces));
      }
    }
  }
  std::ranges::sort(pieces);
  return pieces;
}

bool is_replaceable(const graph::Model& model, graph::NodeIndex index, const Verdict& verdict) {
  const graph::Node& node = model.nodes()[index];
  return has_static_shapes(model, node) && !graph::declares_its_output(node) &&
         verdict.category != Category::Custom && verdict.reason != Reason::DynamicShape;
}

bool can_generate(const graph::Model& model, const graph::Region& region, const Options& options) try {
  const graph::Model spec = graph::make_spec(model, region, "candidate");
  if (options.require_generatable)
    options.require_generatable(spec);
  else
    static_cast<void>(ir::lower(spec));
  return true;
} catch (const InputError&) {
  return false;
}

}  // namespace opsmith::scan
