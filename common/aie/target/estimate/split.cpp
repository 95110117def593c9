#include "aie/target/estimate/split.h"

#include <algorithm>

#include "aie/plan/memory_map.h"
#include "aie/target/aie_target.h"
#include "aie/target/estimate/estimate.h"
#include "aie/target/estimate/floor.h"
#include "aie/target/hardware.h"
#include "aie/target/operator_nodes.h"
#include "base/text.h"
#include "graph/spec/spec.h"
#include "graph/surgery/packing.h"
#include "ir/lower.h"

namespace opsmith::aie {
namespace {

report::SplitStep& step_running(std::vector<report::SplitStep>& steps, const std::string& function) {
  const auto found = std::ranges::find(steps, function, &report::SplitStep::function);
  if (found != steps.end()) return *found;
  if (function.ends_with("_reorder"))
    return steps.emplace_back("copy", function, std::vector<std::string>{"copies what a DMA cannot follow"});
  return steps.emplace_back("kernel", function, std::vector{function});
}

report::Split split_of(const Operator& op, const std::vector<StepSummary>& steps, const reference::Case& test,
                       const Plan& plan, const Timeline& timeline) {
  const Figures figures = load_figures(plan.device.architecture);
  const graph::Model spec = graph::bind_spec(op.spec, test.shapes, op.config.rank_free);
  report::Split split{.name = op.name,
                      .device = describe(plan.device),
                      .shapes_from = sformat("the shapes of the case {}", quote(test.name)),
                      .stamps = plan.stamps.size(),
                      .estimate_us = timeline.total_us};
  split.floor_us = floor_of(spec, plan.device, figures).us();
  split.nodes_us = node_by_node_us(spec, plan.device, figures);
  for (const std::string& input : spec.inputs())
    split.inputs.push_back(sformat("{} {}", to_text(graph::value_info(spec, input)), input));
  for (const StepSummary& step : steps)
    split.steps.push_back({step.family, step.function, step.computes, step.reads, step.writes});

  const StampTimeline& slowest = timeline.slowest();
  const std::vector<Phase>& phases = plan.stamps.at(&slowest - timeline.stamps.data()).phases;
  for (std::size_t index = 0; index < phases.size(); ++index) {
    report::SplitStep& step = step_running(split.steps, phases[index].kernel.function);
    ++step.phases;
    step.ddr_bytes += ddr_traffic(plan, phases[index]).bytes;
    step.estimate_us += slowest.phase_us.at(index);
  }
  return split;
}

}  // namespace

std::vector<StepSummary> generated_steps(const Operator& op, const std::optional<ir::Formula>& formula) try {
  if (!formula || !is_generated(op, AieTarget())) return {};
  const bool is_packed = op.spec.outputs().size() > 1 && !op.config.stacks_outputs;
  return summarize_steps(op.name, is_packed ? ir::lower(graph::with_packed_output(op.spec)) : *formula);
} catch (const InputError&) {
  // The spec has been edited beyond what the generator takes.
  return {};
}

report::Split planned_split(const Operator& op, const std::vector<StepSummary>& steps,
                            const reference::Case& test, const Plan& plan) {
  const KernelWork none = uniform_work(plan, [](const Phase&) { return 0.0; });
  return split_of(op, steps, test, plan, play_in_time(plan, none, load_figures(plan.device.architecture)));
}

report::Split AieTarget::split(const Context& context, const Operator& op,
                               const reference::Case& test) const {
  const Device device = load_hardware(context).device;
  const CaseEstimate counted =
      estimate_subjects(context, op, device, {{test, wrapped_node(op, test.shapes, device)}}).front();
  report::Split split =
      split_of(op, generated_steps(op, formula_of(op)), test, counted.plan, counted.timeline);
  split.counts_kernels = true;
  return split;
}

}  // namespace opsmith::aie
