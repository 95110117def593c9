#include "aie/target/estimate/split.h"

#include <algorithm>

#include "aie/plan/memory_map.h"
#include "base/text.h"
#include "aie/target/estimate/floor.h"
#include "flow/author/generate.h"
#include "aie/target/operator_nodes.h"
#include "aie/target/estimate/estimate.h"
#include "aie/target/hardware.h"
#include "graph/spec/spec.h"
#include "graph/surgery/packing.h"
#include "ir/lower.h"

namespace opsmith::flow {
namespace {

report::SplitStep& step_running(std::vector<report::SplitStep>& steps, const std::string& function) {
  const auto found = std::ranges::find(steps, function, &report::SplitStep::function);
  if (found != steps.end()) return *found;
  if (function.ends_with("_reorder"))
    return steps.emplace_back("copy", function, std::vector<std::string>{"copies what a DMA cannot follow"});
  return steps.emplace_back("kernel", function, std::vector{function});
}

report::Split split_of(const Operator& op, const reference::Case& test, const aie::Plan& plan,
                       const aie::Timeline& timeline) {
  const aie::Figures figures = aie::load_figures(plan.device.architecture);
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
  for (const aie::StepSummary& step : generated_steps(op))
    split.steps.push_back({step.family, step.function, step.computes, step.reads, step.writes});

  const aie::StampTimeline& slowest = timeline.slowest();
  const std::vector<aie::Phase>& phases = plan.stamps.at(&slowest - timeline.stamps.data()).phases;
  for (std::size_t index = 0; index < phases.size(); ++index) {
    report::SplitStep& step = step_running(split.steps, phases[index].kernel.function);
    ++step.phases;
    step.ddr_bytes += ddr_traffic(plan, phases[index]).bytes;
    step.estimate_us += slowest.phase_us.at(index);
  }
  return split;
}

}  // namespace

std::vector<aie::StepSummary> generated_steps(const Operator& op) try {
  if (!is_generated(op, Vendor::Aie)) return {};
  const bool is_packed = op.spec.outputs().size() > 1 && !op.config.stacks_outputs;
  return aie::summarize_steps(op.name, ir::lower(is_packed ? graph::with_packed_output(op.spec) : op.spec));
} catch (const InputError&) {
  // The spec has been edited beyond what the generator takes.
  return {};
}

const reference::Case& largest_case(const project::CaseFile& file) {
  return *std::ranges::max_element(file.cases, {}, [](const reference::Case& test) {
    std::int64_t elements = 0;
    for (const Shape& shape : test.shapes) elements += element_count(shape);
    return elements;
  });
}

const reference::Case& case_in_use(const project::CaseFile& file) {
  for (const char* name : {"model", "large"}) {
    const auto found = std::ranges::find(file.cases, name, &reference::Case::name);
    if (found != file.cases.end()) return *found;
  }
  return largest_case(file);
}

report::Split planned_split(const Operator& op, const reference::Case& test, const aie::Plan& plan) {
  const aie::KernelWork none = aie::uniform_work(plan, [](const aie::Phase&) { return 0.0; });
  return split_of(op, test, plan, aie::play_in_time(plan, none, aie::load_figures(plan.device.architecture)));
}

report::Split estimated_split(const Context& context, const Blueprint& blueprint) {
  const TempFolder scratch;
  write_files(scratch / blueprint.name, source_files(blueprint));
  const Operator op = load_operator(blueprint.name, scratch / blueprint.name);
  const project::CaseFile file = load_cases(op);
  const bool has_own_shapes = !blueprint.production.empty();
  const reference::Case& test =
      has_own_shapes ? *std::ranges::find(file.cases, blueprint.production.front(), &reference::Case::shapes)
                     : case_in_use(file);

  context.progress(sformat("Counting the work of {}", op.name));
  const aie::Device device = load_target(context).device;
  const report::CaseProfile profile =
      estimate(context, op, device, {{test, wrapped_node(op, test.shapes, device)}}).front();
  report::Split split = split_of(op, test, profile.plan, profile.timeline);
  split.counts_kernels = true;
  split.shapes_from =
      has_own_shapes ? "its own shapes" : sformat("the shapes of the default case {}", quote(test.name));
  return split;
}

}  // namespace opsmith::flow
