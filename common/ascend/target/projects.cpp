#include "ascend/target/projects.h"

#include <algorithm>

#include "ascend/emit/names.h"
#include "ascend/package/cann_build.h"
#include "ascend/package/registration.h"
#include "ascend/package/torch_project.h"
#include "base/npy.h"
#include "base/overwrite.h"
#include "base/text.h"
#include "ascend/target/operator.h"
#include "target/target.h"
#include "flow/release/records.h"
#include "flow/author/stale_kernel.h"
#include "flow/workspace_files.h"
#include "reference/oracle.h"

namespace opsmith::flow {
namespace {

/// Of the cases that a PyTorch project carries.
constexpr std::size_t kRecordedCases = 4;
constexpr std::int64_t kMostRecordedElements = 20'000;

std::int64_t case_elements(const reference::Case& test) {
  std::int64_t elements = 0;
  for (const Shape& shape : test.shapes) elements += element_count(shape);
  return elements;
}

/// Ordinary ones, the largest that are small enough.
std::vector<reference::Case> cases_to_record(std::vector<reference::Case> cases) {
  std::ranges::stable_sort(cases, {}, [](const reference::Case& test) {
    const std::int64_t elements = case_elements(test);
    return std::pair(!reference::is_ordinary(test), elements > kMostRecordedElements ? elements : -elements);
  });
  cases.resize(std::min(cases.size(), kRecordedCases));
  return cases;
}

std::size_t column_taking(const ascend::Definition& definition, const std::vector<Tensor>& inputs) {
  return std::ranges::find(definition.signatures, dtypes_of(inputs), &ascend::Signature::inputs) -
         definition.signatures.begin();
}

FileSet recorded_cases(const Context& context, const Operator& op, const ascend::Definition& definition) {
  const project::CaseFile file = load_cases(op);
  const std::vector<reference::Case> cases = cases_to_record(file.cases);
  const reference::Oracle oracle(op.spec, DType::Float32);
  const TempFolder work = context.cache().scratch();
  FileSet files;
  for (const DType floats : ascend_dtypes(op.spec, definition)) {
    for (std::size_t number = 0; number < cases.size(); ++number) {
      const std::vector<Tensor> inputs =
          ascend_call(op, reference::make_inputs(op.spec, cases[number], DType::Float32), floats).inputs;
      const std::vector<Tensor> goldens = oracle.golden(inputs);
      const std::size_t column = column_taking(definition, inputs);
      const ascend::Signature& signature = definition.signatures.at(column);
      TensorMap tensors;
      for (std::size_t place = 0; place < inputs.size(); ++place)
        tensors[sformat("input_{}", place)] = inputs[place];
      for (std::size_t place = 0; place < goldens.size(); ++place) {
        tensors[sformat("expected_{}", place)] = goldens[place];
        if (!is_float(signature.outputs[place])) continue;
        const double threshold =
            file.tolerance.threshold.value_or(reference::threshold_of(signature.outputs[place]));
        tensors[sformat("limits_{}", place)] =
            make_tensor({DType::Float64, {2}}, {threshold, reference::eps_of(goldens[place])});
      }
      write_npz(work / "case.npz", tensors);
      files[sformat("test/signature{}_{}.npz", column, number)] = read_file(work / "case.npz");
    }
  }
  return files;
}

ascend::ShippedOperator shipped_operator(const Context& context, const Operator& op) {
  ascend::ShippedOperator shipped{.name = op.name, .host = load_ascend_operator(context, op)};
  if (!ascend::has_torch_form(shipped.host)) shipped.attributes = ascend_attributes(op);
  return shipped;
}

Diagnostic lacks_torch_form(const Operator& op, Severity severity) {
  return {
      .rule = "PKG007",
      .severity = severity,
      .where = display_path(ascend_folder(op)),
      .what = sformat("{} lacks the plan, tiling and kernel headers of a generated operator, so it is in no "
                      "PyTorch project",
                      op.name),
      .fix = "call it through the CANN project's aclnn interface, or write its host file and entry by hand"};
}

/// The PyTorch project has a host file and an entry of its own in place of these.
Diagnostics edits_left_behind(const Operator& op, const ascend::Definition& definition) {
  Diagnostics diagnostics;
  for (const std::string& name : project::edited_files(op.config, op.folder)) {
    if (fs::path(name).filename() != ascend::stem_of(definition.op_type) + ".cpp") continue;
    diagnostics.push_back(
        {.rule = "PKG008",
         .severity = Severity::Warning,
         .where = display_path(op.folder / name),
         .what = "this file is edited, and the PyTorch project does not use it",
         .fix = "move the edit into the plan's or the kernel's header, which both projects share"});
  }
  return diagnostics;
}

std::vector<ascend::ShippedOperator> torch_operators(const Context& context,
                                                     const std::vector<Operator>& operators,
                                                     Severity if_lacking, Diagnostics& diagnostics) {
  std::vector<ascend::ShippedOperator> all;
  for (const Operator& op : operators) {
    ascend::ShippedOperator shipped = shipped_operator(context, op);
    if (!ascend::has_torch_form(shipped.host)) {
      diagnostics.push_back(lacks_torch_form(op, if_lacking));
      continue;
    }
    merge_into(diagnostics, edits_left_behind(op, shipped.host.definition));
    shipped.torch_files = recorded_cases(context, op, shipped.host.definition);
    if (const fs::path design = op.folder / "design.md"; fs::exists(design))
      shipped.torch_files["design.md"] = read_file(design);
    all.push_back(std::move(shipped));
  }
  return all;
}

std::vector<Operator> operators_to_export(const Context& context, std::vector<std::string> names) {
  const bool takes_all = names == std::vector<std::string>{"all"};
  if (takes_all) names = context.workspace.operators();
  std::vector<Operator> operators;
  for (const std::string& name : names) {
    const Operator op = load_operator(context, name);
    if (!takes_all) require_target(op, Vendor::Ascend);
    if (has_target(op.config, Vendor::Ascend) && std::ranges::count(operators, name, &Operator::name) == 0)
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
    merge_into(written.diagnostics, validate_for_ascend(context, op, {.with_models = false}).diagnostics);
}

/// The registration points only gain lines. Any other file that would change is the user's.
FileSet checked_additions(const Context& context, const std::vector<Operator>& operators,
                          const std::vector<ascend::ShippedOperator>& shipped, const fs::path& tree) {
  FileSet changes = ascend::torch_additions(tree, shipped);
  const FileSet points = ascend::read_registration_points(tree);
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
  if (!written.ok()) return;
  checked_additions(context, operators, shipped, tree);
  validate_all(context, operators, written);
  if (!written.ok()) return;
  const FileLock lock = lock_workspace(context.workspace);
  const FileSet changes = checked_additions(context, operators, shipped, tree);
  const FileSet points = ascend::read_registration_points(tree);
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

Projects make_projects(const Context& context, const std::vector<Operator>& operators,
                       const ascend::CannOptions& options, int opset) {
  Projects projects;
  const auto add = [&](const fs::path& folder, const FileSet& files) {
    for (const auto& [name, text] : files) projects.files[folder / name] = text;
  };
  std::vector<ascend::ShippedOperator> shipped;
  for (const Operator& op : operators) shipped.push_back(shipped_operator(context, op));
  add(kCannFolder, ascend::cann_project(shipped, options, opset));
  projects.summary.push_back(sformat(
      "{}/ is the CANN operator project ({}, vendor {}, {}); its CMakeLists.txt opens with the commands.",
      kCannFolder, options.type, options.vendor_name, options.compute_unit));

  shipped = torch_operators(context, operators, Severity::Warning, projects.diagnostics);
  if (shipped.empty()) return projects;
  add(kTorchFolder, ascend::torch_project(shipped));
  projects.summary.push_back(sformat(
      "{}/ is the ascend-kernel project for torch.ops.npu; `bash build.sh` makes its wheel.", kTorchFolder));
  return projects;
}

report::Written export_operators(const Context& context, const ExportRequest& request) {
  const std::vector<Operator> operators = operators_to_export(context, request.names);
  report::Written written;
  for (const Operator& op : operators)
    merge_into(written.diagnostics, require_current_kernel(op, Vendor::Ascend));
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

OwnOutput cann_output(const Context& context, const Operator& op) {
  return {.path = report_folder(context, op) / kCannFolder,
          .inputs = {op.folder},
          .products = {"build_out/*", "build.log"}};
}

void add_cann_build(const Context& context, const Operator& op, const ascend::CannOptions& options,
                    report::Written& written) {
  const OwnOutput output = cann_output(context, op);
  const fs::path& folder = output.path;
  publish_folder(context, output, ascend::cann_project({shipped_operator(context, op)}, options));
  written.files.push_back(folder);
  if (!ascend::is_cann_named()) {
    written.summary.push_back(sformat(
        "Its CANN project is in {}. With ASCEND_HOME_PATH set, it is built too.", display_path(folder)));
    return;
  }
  const ascend::Toolkit toolkit = ascend::find_toolkit();
  context.progress(sformat("Building {} with CANN", op.name));
  for (const fs::path& product : ascend::build_with_cann(toolkit, folder, options))
    written.files.push_back(product);
  written.summary.push_back(
      sformat("CANN built it as {}, in {}.", options.type, display_path(folder / "build_out")));
}

}  // namespace opsmith::flow
