#include "flow/release_steps.h"

#include <map>

#include "base/shell.h"
#include "base/tar.h"
#include "base/text.h"
#include "flow/package.h"
#include "flow/workspace_files.h"
#include "graph/region.h"
#include "reference/model_inputs.h"

namespace opsmith::flow {
namespace {

/// With links followed and no final slash, so that it has a parent in which to stage and a name to take.
fs::path real_folder(const fs::path& path) {
  const fs::path real = fs::weakly_canonical(fs::absolute(path));
  return real.has_filename() ? real : real.parent_path();
}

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

fs::path usable_folder(const Context& context, const OpenModel& opened, const ReleaseOptions& options) {
  const Vendor vendor = context.target.value_or(Vendor::Aie);
  const std::string name = opened.folder.name + (vendor == Vendor::Ascend ? "-ascend" : "");
  fs::path folder = real_folder(options.folder.value_or(context.workspace.release_folder(name)));
  if (is_free_or_a_release(folder, vendor)) return folder;
  throw InputError(
      {.rule = "REL004",
       .where = display_path(folder),
       .what = "this is not an earlier release for this target, and a release replaces its whole folder",
       .fix = "give --output a new or empty folder"});
}

TensorMap release_inputs(const OpenModel& opened, const ReleaseOptions& options) {
  return options.inputs ? reference::read_inputs(opened.model, *options.inputs) : model_inputs(opened);
}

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

void publish(const Context& context, TempFolder& staging, const fs::path& folder,
             const ReleaseOptions& options, report::Release& result) {
  // Of two releases at once, the folder and the tarball come from the same one.
  const FileLock lock = lock_workspace(context.workspace);
  if (options.archive) {
    result.archive = folder.string() + ".tar.gz";
    write_file(result.archive, pack_tarball(staging.path(), result.model));
  }
  staging.replace(folder);
  result.folder = folder;
}

}  // namespace opsmith::flow
