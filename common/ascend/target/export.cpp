#include "ascend/target/export.h"

#include <algorithm>

#include "ascend/package/registration.h"
#include "ascend/package/torch_project.h"
#include "ascend/target/projects.h"
#include "base/overwrite.h"
#include "base/text.h"
#include "flow/author/stale_kernel.h"
#include "flow/verify/validate.h"
#include "target/targets.h"

namespace opsmith::ascend {
namespace {

std::vector<Operator> operators_to_export(const Context& context, std::vector<std::string> names) {
  const bool takes_all = names == std::vector<std::string>{"all"};
  if (takes_all) names = context.workspace.operators();
  std::vector<Operator> operators;
  for (const std::string& name : names) {
    const Operator op = load_operator(context, name);
    if (!takes_all) require_target(op, target_of(context));
    if (has_target(op.config, target_of(context)) &&
        std::ranges::count(operators, name, &Operator::name) == 0)
      operators.push_back(op);
  }
  if (!operators.empty()) return operators;
  throw InputError({.rule = "USE001",
                    .where = display_path(context.workspace.root()),
                    .what = "there is no Ascend operator to export",
                    .fix = "make one: make new-op NAME=<name> TARGET=ascend"});
}

std::vector<fs::path> folders_of(const std::vector<Operator>& operators) {
  std::vector<fs::path> folders;
  for (const Operator& op : operators) folders.push_back(op.folder);
  return folders;
}

void validate_all(const Context& context, const std::vector<Operator>& operators, report::Written& written) {
  for (const Operator& op : operators)
    merge_into(written.diagnostics, flow::validate(context, op, {.with_models = false}).diagnostics);
}

/// The registration points only gain lines. Any other file that would change is the user's.
FileSet checked_additions(const Context& context, const std::vector<Operator>& operators,
                          const std::vector<ShippedOperator>& shipped, const fs::path& tree) {
  FileSet changes = torch_additions(tree, shipped);
  const FileSet points = read_registration_points(tree);
  Overwrite overwrite{.inputs = folders_of(operators), .force = context.force};
  for (const auto& [name, text] : changes) {
    if (!points.contains(name))
      overwrite.outputs.push_back({tree / name, [](const fs::path&) { return false; }, "PKG004"});
  }
  require_replaceable(overwrite);
  return changes;
}

void add_to_tree(const Context& context, const std::vector<Operator>& operators, const fs::path& tree,
                 report::Written& written) {
  const auto shipped = torch_operators(context, operators, Severity::Error, written.diagnostics);
  merge_into(written.diagnostics,
             synchronisation_turned_off(tree, context.force ? Severity::Warning : Severity::Error));
  if (!written.ok()) return;
  checked_additions(context, operators, shipped, tree);
  validate_all(context, operators, written);
  if (!written.ok()) return;
  const FileLock lock = lock_workspace(context.workspace);
  const FileSet changes = checked_additions(context, operators, shipped, tree);
  const FileSet points = read_registration_points(tree);
  for (const auto& [name, text] : changes) {
    if (!points.contains(name)) clear_way_for(fs::file_type::regular, tree / name);
  }
  write_files(tree, changes);
  for (const auto& file : changes) written.files.push_back(tree / file.first);
  for (const Operator& op : operators)
    written.summary.push_back(sformat("{} has torch.ops.npu.{}.", display_path(tree), op.name));
  if (changes.empty()) written.summary.emplace_back("Nothing had to change.");
}

}  // namespace

report::Written export_operators(const Context& context, const ExportRequest& request) {
  const std::vector<Operator> operators = operators_to_export(context, request.names);
  report::Written written;
  for (const Operator& op : operators)
    merge_into(written.diagnostics, flow::require_current_kernel(op, target_of(context)));
  if (request.tree) {
    add_to_tree(context, operators, *request.tree, written);
    return written;
  }
  const OwnOutput output{context.workspace.build_folder() / "export", folders_of(operators)};
  require_own_output(context, output);
  validate_all(context, operators, written);
  if (!written.ok()) return written;
  const Projects projects = make_projects(context, operators, request.cann);
  publish_folder(context, output, projects.files);
  merge_into(written.diagnostics, projects.diagnostics);
  written.files = {output.path};
  written.summary = projects.summary;
  return written;
}

}  // namespace opsmith::ascend
