#include <algorithm>
#include <nlohmann/json.hpp>

#include "aie/build/plans.h"
#include "aie/plan/memory_map.h"
#include "base/text.h"
#include "aie/target/run/custom_nodes.h"
#include "flow/author/documents.h"
#include "aie/target/operator_nodes.h"
#include "aie/target/estimate/split.h"
#include "aie/target/hardware.h"
#include "graph/io/io.h"
#include "report/document.h"
#include "templates/render.h"

namespace opsmith::flow {
namespace {

constexpr std::size_t kMostPhasesShown = 4;

/// How many steps each family has.
nlohmann::json family_counts(const std::vector<aie::StepSummary>& steps) {
  std::map<std::string, int> counts;
  for (const aie::StepSummary& step : steps) ++counts[step.family];
  return counts;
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

FileSet aie_documents(const Context& context, const Operator& op) {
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

  std::vector<std::string_view> dtypes;
  for (const DType dtype : op.config.dtypes) dtypes.push_back(name_of(dtype));
  nlohmann::json data = interface_data(op);
  data.update({{"type", op.type()},
               {"dtypes", join(dtypes, " or ")},
               {"step_count", steps.size()},
               {"families", family_counts(steps)},
               {"example", report::to_markdown({report::Verbatim{graph::to_text(example)}})},
               {"split", report::to_markdown(split)},
               {"tiling", report::to_markdown(tiling_of(planned.front(), instances.front(), device))}});
  return {{"README.md", render("documents/README.md", data)},
          {"design.md", render("documents/design.md", data)}};
}

}  // namespace opsmith::flow
