#include "target/instances.h"

#include <algorithm>
#include <utility>

#include "base/text.h"
#include "graph/analysis/shapes.h"
#include "graph/op_traits.h"
#include "graph/surgery/region.h"
#include "scan/tensors.h"
#include "target/targets.h"

namespace opsmith {
namespace {

/// Without its quantisers, the compiler would not run a bracket's kernel on integers.
bool is_part_of_bracket(const graph::Model& model, const graph::Node& node) {
  const auto is_kernel = [&](graph::NodeIndex reader) { return scan::is_in_bracket(model, reader); };
  return scan::quantizes_bracket(model, node) || has_trait(node, graph::kRoundsBlocks) ||
         (scan::is_dequantize(node) && std::ranges::any_of(model.readers(node.outputs.front()), is_kernel));
}

}  // namespace

std::vector<Shape> input_shapes_of(const graph::Match& match) {
  std::vector<Shape> shapes;
  for (const TensorType& type : match.input_types) shapes.push_back(type.shape);
  return shapes;
}

std::vector<graph::Match> instances_in(const graph::Model& model, const Operator& op,
                                       const project::ReleaseOperator& entry,
                                       const std::vector<graph::NodeIndex>& reserved) {
  const auto mismatch = [&](const std::string& what) {
    return InputError(
        {.rule = "REL002",
         .where = model.origin(),
         .what = what,
         .fix = sformat("correct the entry of {} in the model's release.yaml, or remove it", op.name)});
  };
  // The nodes that the entry names come first, so that no overlapping instance can take them.
  std::vector<graph::Match> matches;
  graph::MatchOptions options{.rank_free = op.config.rank_free};
  if (!entry.nodes.empty()) {
    options.within = graph::find_nodes(model, entry.nodes);
    matches = graph::find_matches(op.spec, model, options);
    std::set<graph::NodeIndex> placed;
    for (const graph::Match& match : matches) placed.insert(match.nodes.begin(), match.nodes.end());
    for (const graph::NodeIndex node : *options.within) {
      if (placed.contains(node) || graph::is_constant(model, model.nodes()[node].outputs.front())) continue;
      throw mismatch(sformat("{} is not part of an instance of {}", graph::describe(model.nodes()[node]),
                             display_path(op.folder / kSpecFile)));
    }
    options.taken = *std::exchange(options.within, std::nullopt);
  }
  if (entry.all_instances) {
    options.taken.insert(options.taken.end(), reserved.begin(), reserved.end());
    for (const graph::Match& match : graph::find_matches(op.spec, model, options)) {
      if (match.nodes.size() > 1 || !is_part_of_bracket(model, model.nodes()[match.nodes.front()]))
        matches.push_back(match);
    }
  }
  if (matches.empty())
    throw mismatch(sformat("the model has no instance of {}", display_path(op.folder / kSpecFile)));
  std::ranges::sort(matches, {}, [](const graph::Match& match) { return match.nodes.back(); });
  return matches;
}

graph::Model stitch_operator(const Context& context, const graph::Model& model,
                             std::vector<graph::Match> matches, const Operator& op) {
  const Target& target = target_of(context);
  const graph::CustomOp node = target.custom_node(context, op);
  target.add_instance_attributes(context, op, matches);
  return graph::stitch(model, matches, node);
}

}  // namespace opsmith
