#include "flow/release/stitch_steps.h"

#include <algorithm>

#include "ascend/emit/names.h"
#include "base/diagnostic.h"
#include "base/text.h"
#include "aie/target/operator_nodes.h"
#include "target/targets.h"
#include "graph/surgery/retype.h"

namespace opsmith::flow {
namespace {

std::vector<graph::NodeIndex> nodes_named_by(const graph::Model& model,
                                             std::span<const project::ReleaseOperator> entries) {
  std::vector<graph::NodeIndex> nodes;
  for (const project::ReleaseOperator& entry : entries) {
    try {
      for (const graph::NodeIndex node : graph::find_nodes(model, entry.nodes)) nodes.push_back(node);
    } catch (const InputError&) {
      // That entry's own step reports it.
      continue;
    }
  }
  return nodes;
}

/// Adapters and packing are the AIE side's: an Ascend operator has the spec's own inputs and outputs.
graph::CustomOp node_for(const Context& context, const Operator& op) {
  if (context.target != Vendor::Ascend) return op.custom;
  return {.domain = op.config.domain,
          .op_type = ascend::op_type_of(op.name),
          .attributes = op.custom.attributes,
          .packing = graph::Packing::None};
}

std::vector<project::ReleaseOperator> matching_entries(const Context& context, const OpenModel& opened) {
  std::vector<Operator> operators;
  for (const std::string& name : context.workspace.operators())
    operators.push_back(load_operator(context, name));
  // Of two that are as large, the one that release.yaml lists is the user's choice.
  std::ranges::stable_sort(operators, std::greater{}, [&](const Operator& op) {
    return std::pair(op.spec.nodes().size(), std::ranges::count(opened.folder.config.operators, op.name,
                                                                &project::ReleaseOperator::name));
  });

  std::vector<project::ReleaseOperator> entries;
  graph::Model model = opened.model;
  for (const Operator& op : operators) {
    if (!has_target(op.config, context.target.value_or(Vendor::Aie))) continue;
    const std::vector<graph::Match> matches =
        graph::find_matches(op.spec, model, {.rank_free = op.config.rank_free});
    if (matches.empty()) continue;
    model = graph::stitch(model, matches, node_for(context, op));
    entries.push_back({op.name});
  }
  if (!entries.empty()) return entries;
  throw InputError({.rule = "REL001",
                    .where = opened.model.origin(),
                    .what = "no operator of ops/ has an instance in this model",
                    .fix = "make one with new-op or offload"});
}

}  // namespace

StitchStep stitch_step(const Context& context, const graph::Model& before, const aie::Device& device,
                       std::span<const project::ReleaseOperator> entries, bool rename_instances) {
  const Operator op = load_operator(context, entries.front().name);
  require_target(op, context.target.value_or(Vendor::Aie));
  const std::vector<graph::Match> matches =
      instances_in(before, op, entries.front(), nodes_named_by(before, entries.subspan(1)));
  if (context.target == Vendor::Ascend)
    return {op, matches, before, graph::stitch(before, matches, node_for(context, op)), {op.type()}};
  StitchStep step{op, matches, before, stitch_operator(before, matches, op, device), {op.type()}};
  if (!rename_instances) return step;

  step.types.clear();
  std::map<graph::NodeIndex, std::string> op_types;
  for (const graph::CustomNode& node : graph::custom_nodes(step.after, {op.type()})) {
    op_types[node.index] = sformat("{}__{}", op.name, step.types.size() + 1);
    step.types.push_back(sformat("{}.{}", op.config.domain, op_types[node.index]));
  }
  step.after = graph::with_op_types(step.after, op_types);
  return step;
}

std::vector<project::ReleaseOperator> entries_named(const Context& context, const OpenModel& opened,
                                                    const std::vector<std::string>& names) {
  if (names == std::vector<std::string>{"all"}) return matching_entries(context, opened);
  const std::vector<project::ReleaseOperator>& listed = opened.folder.config.operators;
  std::vector<project::ReleaseOperator> entries;
  for (const std::string& name : names) {
    if (std::ranges::count(entries, name, &project::ReleaseOperator::name) > 0) continue;
    const auto entry = std::ranges::find(listed, name, &project::ReleaseOperator::name);
    entries.push_back(entry == listed.end() ? project::ReleaseOperator{name} : *entry);
  }
  return entries;
}

}  // namespace opsmith::flow
