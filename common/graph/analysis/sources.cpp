#include "graph/analysis/sources.h"

#include <algorithm>
#include <ranges>

#include "graph/analysis/node_facts.h"

namespace opsmith::graph {

std::set<std::string> with_sources(const Model& model, std::set<std::string> tensors) {
  return with_sources(model, std::move(tensors), [](const Node&) { return true; });
}

std::set<std::string> with_sources(const Model& model, std::set<std::string> tensors,
                                   const std::function<bool(const Node&)>& passes) {
  const auto is_wanted = [&](const std::string& output) {
    return !output.empty() && tensors.contains(output);
  };
  for (const Node& node : model.nodes() | std::views::reverse) {
    if (!passes(node) || std::ranges::none_of(node.outputs, is_wanted)) continue;
    for (std::string& read : reads_of(node)) tensors.insert(std::move(read));
  }
  return tensors;
}

}  // namespace opsmith::graph
