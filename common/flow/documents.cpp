#include "flow/documents.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "aie/build/plans.h"
#include "aie/plan/memory_map.h"
#include "base/text.h"
#include "flow/custom_nodes.h"
#include "flow/marked_part.h"
#include "flow/split.h"
#include "flow/target.h"
#include "graph/io.h"
#include "ir/lower.h"
#include "report/document.h"
#include "templates/render.h"

namespace opsmith::flow {
namespace {

constexpr std::size_t kMostPhasesShown = 4;

std::optional<ir::Formula> formula_of(const graph::Model& spec) {
  try {
    return ir::lower(spec);
  } catch (const InputError&) {
    return std::nullopt;
  }
}

report::Table tensor_table(const Operator& op, const std::vector<std::string>& tensors) {
  report::Table table{.header = {"name", "type"}};
  for (const std::string& tensor : tensors) {
    const graph::ValueInfo info = graph::value_info(op.spec, tensor);
    const bool is_generic = op.config.rank_free && !graph::static_type(op.spec, tensor);
    table.rows.push_back(
        {tensor, is_generic ? sformat("{}, any shape", name_of(*info.dtype)) : to_text(info)});
  }
  return table;
}

/// How many steps each family has.
nlohmann::json family_counts(const std::vector<aie::StepSummary>& steps) {
  std::map<std::string, int> counts;
  for (const aie::StepSummary& step : steps) ++counts[step.family];
  return counts;
}

std::string shape_rule(const Operator& op, const std::optional<ir::Formula>& formula) {
  if (!op.config.rank_free) return "Shapes are those of the spec, where one name stands for one extent.";
  if (formula && !formula->is_pointwise())
    return "Any shapes and ranks that the spec's nodes take; its axes count from the end.";
  return op.spec.inputs().size() == 1 ? "Any shape and rank."
                                      : "Any shapes and ranks that broadcast as in NumPy.";
}

report::Table memory_table(const aie::Plan& plan, const aie::Phase& phase, aie::Level level) {
  report::Table table{
      .header = {level == aie::Level::L1 ? "L1 buffer" : "L2 buffer", "type", "slots", "bytes"}};
  std::int64_t total = 0;
  for (const aie::BufferId id : aie::buffers_of(plan, phase, level)) {
    const aie::Buffer& buffer = plan.buffers[id];
    std::vector<std::string> slots;
    for (const std::int64_t address : buffer.slots) slots.push_back(aie::address_text(level, address));
    const std::int64_t bytes = std::ssize(slots) * byte_count(buffer.type);
    table.rows.push_back({buffer.name, to_text(buffer.type), join(slots), sformat("{}", bytes)});
    total += bytes;
  }
  table.rows.push_back({"total", "", "", sformat("{}", total)});
  return table;
}

report::Document tiling_of(const aie::TilerResult& result, const aie::Instance& instance,
                           const aie::Device& device) {
  std::vector<std::string> inputs;
  for (const TensorType& input : instance.inputs) inputs.push_back(to_text(input));
  const std::string subject = sformat("For inputs {} ({})", join(inputs), describe(device));
  if (!result.plan || has_errors(result.diagnostics)) {
    return {report::Paragraph{subject + ", the tiler gives no valid plan:"},
            report::Verbatim{to_text(result.diagnostics)}};
  }
  const aie::Plan& plan = *result.plan;
  const std::vector<aie::Phase>& phases = plan.stamps.front().phases;
  report::Document document{
      report::Paragraph{sformat("{}, the plan uses {} of 16 cores; the first has {}.", subject,
                                counted(plan.stamps.size(), "stamp"), counted(phases.size(), "phase"))}};
  for (std::size_t index = 0; index < std::min(phases.size(), kMostPhasesShown); ++index) {
    const aie::Phase& phase = phases[index];
    append(document, {report::Heading{sformat("Phase {}", index), 3},
                      report::Paragraph{sformat("Each core makes {} of {}; {} B pass to or from DDR.",
                                                counted(phase.kernel.calls, "call"), phase.kernel.function,
                                                ddr_traffic(plan, phase).bytes)},
                      memory_table(plan, phase, aie::Level::L1), memory_table(plan, phase, aie::Level::L2)});
  }
  return document;
}

aie::Instance instance_in(const graph::Model& wrapped, const Operator& op) {
  return instance_of(graph::custom_nodes(wrapped, {op.type()}).front());
}

report::Document planned_split_section(const Operator& op, const reference::Case& test,
                                       const aie::TilerResult& result) {
  if (!result.plan || has_errors(result.diagnostics))
    return {report::Paragraph{sformat("The tiler gives no valid plan for the case {}.", quote(test.name))}};
  return split_section(planned_split(op, test, *result.plan));
}

}  // namespace

FileSet render_documents(const Context& context, const Operator& op) {
  const project::CaseFile cases = load_cases(op);
  const aie::Device device = load_target(context).device;
  const graph::Model example = wrapped_node(op, largest_case(cases).shapes, device);
  const std::vector<aie::StepSummary> steps = generated_steps(op);
  std::vector<aie::Instance> instances{instance_in(example, op)};
  const reference::Case& in_use = case_in_use(cases);
  if (!steps.empty()) instances.push_back(instance_in(wrapped_node(op, in_use.shapes, device), op));
  const std::vector<aie::TilerResult> planned = aie::plan_instances(
      aie::read_operator_config(op.yaml()), device, instances, context.sim.time_limit, context.cache());
  const report::Document split =
      steps.empty() ? report::Document{} : planned_split_section(op, in_use, planned.back());

  const std::optional<ir::Formula> formula = formula_of(op.spec);
  const std::string computation = formula ? join(ir::to_lines(*formula), "\n") : graph::to_text(op.spec);
  std::vector<std::string_view> dtypes;
  for (const DType dtype : op.config.dtypes) dtypes.push_back(name_of(dtype));
  const nlohmann::json data{
      {"name", op.name},
      {"type", op.type()},
      {"inputs", op.spec.inputs()},
      {"outputs", op.spec.outputs()},
      {"dtypes", join(dtypes, " or ")},
      {"shapes", shape_rule(op, formula)},
      {"step_count", steps.size()},
      {"families", family_counts(steps)},
      {"case_count", cases.cases.size()},
      {"computation", report::to_markdown({report::Verbatim{computation}})},
      {"parameters", report::to_markdown({tensor_table(op, op.spec.inputs())})},
      {"returns", report::to_markdown({tensor_table(op, op.spec.outputs())})},
      {"example", report::to_markdown({report::Verbatim{graph::to_text(example)}})},
      {"split", report::to_markdown(split)},
      {"tiling", report::to_markdown(tiling_of(planned.front(), instances.front(), device))}};
  return {{"README.md", render("documents/README.md", data)},
          {"design.md", render("documents/design.md", data)}};
}

FileSet outdated_documents(const Context& context, const Operator& op) {
  FileSet outdated;
  for (const auto& [name, rendered] : render_documents(context, op)) {
    const fs::path path = op.folder / name;
    const std::string wanted = fs::exists(path) ? with_marked_part(path, rendered) : rendered;
    if (!fs::exists(path) || read_file(path) != wanted) outdated[name] = wanted;
  }
  return outdated;
}

report::Written refresh_documents(const Context& context, const std::string& name) {
  const FileLock lock = lock_operator(context, name);
  const Operator op = load_operator(context, name);
  report::Written written;
  for (const auto& [file, text] : outdated_documents(context, op)) {
    write_file(op.folder / file, text);
    written.files.push_back(op.folder / file);
    written.summary.push_back(sformat("Refreshed {}.", display_path(op.folder / file)));
  }
  if (written.files.empty()) written.summary = {sformat("The documents of {} are up to date.", name)};
  return written;
}

}  // namespace opsmith::flow
