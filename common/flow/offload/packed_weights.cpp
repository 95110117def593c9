#include "flow/offload/packed_weights.h"

#include <algorithm>
#include <set>

#include "flow/offload/rewrite.h"
#include "graph/analysis/shapes.h"
#include "graph/analysis/sources.h"
#include "scan/choice.h"

namespace opsmith::flow {
namespace {

bool has_unlisted_codes(const graph::Model& model, const graph::Node& node) {
  if (node.op_type != "DequantizeLinear" || node.inputs.empty()) return false;
  const auto block = node.attributes.find("block_size");
  return !graph::value_info(model, node.inputs.front()).dtype ||
         (block != node.attributes.end() && block->second != graph::Attribute(std::int64_t{0}));
}

}  // namespace

OpenModel with_packed_weights(const Context& context, const OpenModel& opened,
                              const std::function<bool(graph::NodeIndex)>& is_wanted,
                              const TakenNodes& taken) {
  const graph::Model& model = opened.model;
  std::set<std::string> wanted;
  std::vector<std::string> products;
  for (graph::NodeIndex index = 0; index < model.nodes().size(); ++index) {
    const graph::Node& node = model.nodes()[index];
    if (!graph::may_have_dequantized_weights(model, node)) continue;
    products.push_back(node.outputs.front());
    if (is_wanted(index)) wanted.insert(products.back());
  }
  const auto kept = wanted.empty() ? std::nullopt : operators_nodes(context, opened, model);
  if (!kept) return opened;
  std::erase_if(wanted, [&](const std::string& product) { return kept->contains(product); });
  const auto packed_at = [&](const std::set<std::string>& chosen) {
    graph::RewriteStep step{graph::kPackedWeightsRule, products};
    std::erase_if(step.except, [&](const std::string& product) { return chosen.contains(product); });
    return graph::apply_rewrites(model, {step});
  };

  graph::Rewritten result = packed_at(wanted);
  if (result.applied.front().instances == 0) return opened;
  std::set<std::string> served;
  for (const graph::NodeIndex index : taken(result.model)) {
    const std::string& name = result.model.nodes()[index].outputs.front();
    if (wanted.contains(name)) served.insert(name);
  }
  if (served != wanted) result = packed_at(served);
  if (result.applied.front().instances == 0) return opened;
  OpenModel packed = opened;
  packed.model = result.model;
  packed.rewrites.push_back(result.applied.front());
  return packed;
}

OpenModel with_unlisted_weights_packed(const Context& context, const OpenModel& opened, bool takes_all) {
  const graph::Model& model = opened.model;
  const auto is_unlisted = [&](graph::NodeIndex product) {
    return std::ranges::any_of(graph::with_sources(model, {model.nodes()[product].inputs[1]}),
                               [&](const std::string& tensor) {
                                 const std::optional<graph::NodeIndex> producer = model.producer(tensor);
                                 return producer && has_unlisted_codes(model, model.nodes()[*producer]);
                               });
  };
  const OpenModel packed = with_packed_weights(context, opened, is_unlisted, [&](const graph::Model& trial) {
    scan::Options options = scan_options(context, opened);
    options.wants_fusions = false;
    std::vector<graph::NodeIndex> nodes;
    for (const scan::Candidate& candidate :
         scan::choose(trial, scan::scan(trial, options), options, {.takes_all = takes_all}).taken) {
      for (const graph::Region& region : candidate.regions)
        nodes.insert(nodes.end(), region.nodes.begin(), region.nodes.end());
    }
    return nodes;
  });
  if (packed.rewrites.size() > opened.rewrites.size()) require_equivalent_rewrites(context, packed);
  return packed;
}

graph::Region region_after_packing(const graph::Model& before, const graph::Region& region,
                                   const graph::Model& after) {
  std::vector<graph::NodeIndex> nodes;
  for (const graph::NodeIndex index : region.nodes) {
    const std::string& result = before.nodes()[index].outputs.front();
    const std::optional<graph::NodeIndex> same = after.producer(result);
    // A weight that other products share stays in the model, but has no reader here.
    const auto is_read = [&](graph::NodeIndex other) {
      const auto reader = after.producer(before.nodes()[other].outputs.front());
      return reader && std::ranges::count(after.nodes()[*reader].inputs, result) > 0;
    };
    if (same && (!graph::is_constant(after, result) || std::ranges::any_of(region.nodes, is_read)))
      nodes.push_back(*same);
  }
  return graph::make_region(after, nodes);
}

}  // namespace opsmith::flow
