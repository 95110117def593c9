#include "ascend/target/projects.h"

#include <algorithm>

#include "ascend/emit/names.h"
#include "ascend/package/torch_project.h"
#include "ascend/target/operator.h"
#include "ascend/target/other_ranks.h"
#include "base/npy.h"
#include "base/text.h"
#include "reference/oracle.h"
#include "target/cases.h"

namespace opsmith::ascend {
namespace {

/// Of the cases that a PyTorch project carries.
constexpr std::size_t kRecordedCases = 4;
constexpr std::int64_t kMostRecordedElements = 20'000;

/// Ordinary ones, the largest that are small enough.
std::vector<reference::Case> cases_to_record(std::vector<reference::Case> cases) {
  std::ranges::stable_sort(cases, {}, [](const reference::Case& test) {
    const std::int64_t elements = case_elements(test);
    return std::pair(!reference::is_ordinary(test), elements > kMostRecordedElements ? elements : -elements);
  });
  cases.resize(std::min(cases.size(), kRecordedCases));
  return cases;
}

std::size_t column_taking(const Definition& definition, const std::vector<Tensor>& inputs) {
  return std::ranges::find(definition.signatures, dtypes_of(inputs), &Signature::inputs) -
         definition.signatures.begin();
}

FileSet recorded_cases(const Context& context, const Operator& op, const Definition& definition) {
  const project::CaseFile file = load_cases(op);
  const std::vector<reference::Case> cases = cases_to_record(file.cases);
  const reference::Oracle oracle(op.spec, DType::Float32);
  const TempFolder work = context.cache().scratch();
  FileSet files;
  for (const DType floats : float_choices(op.spec, definition)) {
    for (std::size_t number = 0; number < cases.size(); ++number) {
      const std::vector<Tensor> inputs =
          call_of(op, reference::make_inputs(op.spec, cases[number], DType::Float32), floats).inputs;
      const std::vector<Tensor> goldens = oracle.golden(inputs);
      const std::size_t column = column_taking(definition, inputs);
      const Signature& signature = definition.signatures.at(column);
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

Diagnostic left_out_of_torch(const Operator& op, const std::string& obstacle, Severity severity) {
  return {.rule = "PKG007",
          .severity = severity,
          .where = display_path(source_folder(op)),
          .what = sformat("{} is in no PyTorch project: {}", op.name, obstacle),
          .fix =
              "change that (see \"Operators written by hand\" in docs/guide/ascend.md), or call it through "
              "the CANN project's aclnn interface"};
}

RunTimeAttributes run_time_attributes_of(const Operator& op, const HostOperator& host) {
  try {
    return taken_by(host, attributes_for_any_rank(spec_to_generate(op)));
  } catch (const InputError&) {
    // The headers of a generated operator were edited to compute what the generator cannot.
    return {};
  }
}

/// The PyTorch project has a host file and an entry of its own in place of these.
Diagnostics edits_left_behind(const Operator& op, const Definition& definition) {
  Diagnostics diagnostics;
  for (const std::string& name : project::edited_files(op.config, op.folder)) {
    if (fs::path(name).filename() != stem_of(definition.op_type) + ".cpp") continue;
    diagnostics.push_back(
        {.rule = "PKG008",
         .severity = Severity::Warning,
         .where = display_path(op.folder / name),
         .what = "this file is edited, and the PyTorch project does not use it",
         .fix = "move the edit into the plan's or the kernel's header, which both projects share"});
  }
  return diagnostics;
}

}  // namespace

ShippedOperator shipped_operator(const Context& context, const Operator& op) {
  ShippedOperator shipped{.name = op.name, .host = load_host_operator(context, op)};
  if (!has_plan(shipped.host)) shipped.attributes = call_attributes(op.custom.attributes);
  return shipped;
}

std::vector<ShippedOperator> torch_operators(const Context& context, const std::vector<Operator>& operators,
                                             Severity if_lacking, Diagnostics& diagnostics) {
  std::vector<ShippedOperator> all;
  for (const Operator& op : operators) {
    ShippedOperator shipped = shipped_operator(context, op);
    if (const auto obstacle = torch_obstacle(shipped, context.cache())) {
      diagnostics.push_back(left_out_of_torch(op, *obstacle, if_lacking));
      continue;
    }
    if (has_plan(shipped.host)) {
      merge_into(diagnostics, edits_left_behind(op, shipped.host.definition));
      shipped.run_time = run_time_attributes_of(op, shipped.host);
    }
    shipped.torch_files = recorded_cases(context, op, shipped.host.definition);
    if (const fs::path design = op.folder / "design.md"; fs::exists(design))
      shipped.torch_files["design.md"] = read_file(design);
    all.push_back(std::move(shipped));
  }
  return all;
}

Projects make_projects(const Context& context, const std::vector<Operator>& operators,
                       const CannOptions& options, int opset) {
  Projects projects;
  const auto add = [&](const fs::path& folder, const FileSet& files) {
    for (const auto& [name, text] : files) projects.files[folder / name] = text;
  };
  std::vector<ShippedOperator> shipped;
  for (const Operator& op : operators) shipped.push_back(shipped_operator(context, op));
  add(kCannFolder, cann_project(shipped, options, opset));
  projects.summary.push_back(sformat(
      "{}/ is the CANN operator project ({}, vendor {}, {}); its CMakeLists.txt opens with the commands.",
      kCannFolder, options.type, options.vendor_name, options.compute_unit));

  shipped = torch_operators(context, operators, Severity::Warning, projects.diagnostics);
  if (shipped.empty()) return projects;
  add(kTorchFolder, torch_project(shipped));
  projects.summary.push_back(sformat(
      "{}/ is the ascend-kernel project for torch.ops.npu; `bash build.sh` makes its wheel.", kTorchFolder));
  return projects;
}

}  // namespace opsmith::ascend
