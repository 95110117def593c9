#include "flow/release/release_steps.h"

#include <map>

#include "base/shell.h"
#include "base/text.h"
#include "flow/author/stale_kernel.h"
#include "graph/surgery/region.h"

namespace opsmith::flow {
namespace {

/// Else the later operator would be told that the model has no such node.
void require_one_operator_per_node(const OpenModel& opened,
                                   const std::vector<project::ReleaseOperator>& entries) {
  std::map<graph::NodeIndex, std::string> owners;
  for (const project::ReleaseOperator& entry : entries) {
    if (entry.nodes.empty()) continue;
    for (const graph::NodeIndex node : graph::find_nodes(opened.model, entry.nodes)) {
      const std::string& owner = owners.try_emplace(node, entry.name).first->second;
      if (owner == entry.name || graph::is_constant(opened.model, opened.model.nodes()[node].outputs.front()))
        continue;
      throw InputError({.rule = "REL007",
                        .where = display_path(opened.folder.release_file()),
                        .what = sformat("{} is listed for both {} and {}",
                                        graph::describe(opened.model.nodes()[node]), owner, entry.name),
                        .fix = "remove one of the two entries, or choose operators with --ops (OPS=)"});
    }
  }
}

}  // namespace

std::vector<StitchStep> stitch_operators(const Context& context, const OpenModel& opened,
                                         const ReleaseOptions& options) {
  const std::vector<project::ReleaseOperator> entries =
      options.operators.value_or(opened.folder.config.operators);
  if (entries.empty()) {
    throw InputError({.rule = "REL001",
                      .where = display_path(opened.folder.release_file()),
                      .what = sformat("no operator is listed for {}", opened.folder.name),
                      .fix = sformat("make one: make new-op NAME=<name> MODEL={} NODES=<nodes>",
                                     shell_word(opened.folder.name))});
  }
  require_one_operator_per_node(opened, entries);
  std::vector<StitchStep> steps;
  for (std::size_t index = 0; index < entries.size(); ++index) {
    steps.push_back(stitch_step(context, steps.empty() ? opened.model : steps.back().after,
                                opened.target.device, std::span(entries).subspan(index),
                                options.rename_instances || opened.folder.config.rename_instances));
  }
  return steps;
}

report::ReleasedOperator released_operator(const StitchStep& step, report::Validation validation) {
  report::ReleasedOperator released{.type = step.op.type(), .validation = std::move(validation)};
  // All at once, since each call indexes the whole model.
  std::vector<graph::NodeIndex> nodes;
  for (const graph::Match& match : step.matches)
    nodes.insert(nodes.end(), match.nodes.begin(), match.nodes.end());
  const std::vector<std::string> words = graph::node_words(step.before, nodes);
  auto next = words.begin();
  for (const graph::Match& match : step.matches) {
    released.instances.push_back({std::vector(next, next + std::ssize(match.nodes))});
    next += std::ssize(match.nodes);
  }
  return released;
}

Diagnostics require_current_kernels(const Context& context, const std::vector<StitchStep>& steps) {
  Diagnostics warnings;
  for (const StitchStep& step : steps)
    merge_into(warnings, require_current_kernel(step.op, context.target.value_or(Vendor::Aie)));
  return warnings;
}

}  // namespace opsmith::flow
