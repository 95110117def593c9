#include "aie/target/estimate/measured.h"

#include <algorithm>

#include "aie/cost/pricing.h"
#include "aie/target/aie_target.h"
#include "aie/target/hardware.h"
#include "aie/target/operator_nodes.h"
#include "aie/target/run/element_source.h"
#include "aie/target/run/runner.h"
#include "aie/vitis/log.h"
#include "aie/vitis/timers.h"
#include "graph/surgery/region.h"
#include "target/judge.h"

namespace opsmith::aie {
namespace {

/// The longest of `types` that the layer's name holds, or else that name.
std::string operator_of_layer(const std::string& layer, const std::vector<std::string>& types) {
  std::string found;
  for (const std::string& type : types) {
    if (vitis::has_text(layer, type) && type.size() > found.size()) found = type;
  }
  return found.empty() ? layer : found;
}

/// Each custom node is counted as a model of its own, on the tensors that it gets in the whole.
std::map<std::string, double> estimates_by_type(const Context& context, const Build& build,
                                                const Device& device, const TensorMap& inputs) {
  const BuiltModel& whole = build.models.front();
  std::vector<graph::Model> parts;
  std::vector<std::string> taps;
  for (const BuiltNode& built : whole.nodes) {
    parts.push_back(graph::cut(whole.model, graph::make_region(whole.model, {built.node.index})));
    std::ranges::copy(parts.back().inputs(), std::back_inserter(taps));
  }
  const TensorMap tensors = evaluate(context, whole.model, build.operators, device, inputs, taps);
  std::vector<Trial> trials;
  for (const graph::Model& part : parts) {
    Trial& trial = trials.emplace_back(trials.size());
    for (const std::string& name : part.inputs()) trial.inputs[name] = tensors.at(name);
  }

  const Build counted = build_models(context, parts, build.operators, device, {Flavor::Counted});
  const std::vector<TrialResult> runs = simulate(context, counted, Flavor::Counted, std::move(trials));
  const Figures figures = load_figures(device.architecture);
  std::map<std::string, double> totals;
  for (std::size_t index = 0; index < runs.size(); ++index) {
    if (!runs[index].tensors) throw CheckError(runs[index].diagnostics);
    const BuiltNode& built = counted.models[index].nodes.front();
    const Plan& plan = built.programs.at(Flavor::Counted).plan;
    totals[graph::qualified_type(built.node.node)] +=
        play_in_time(plan, price_work(plan, runs[index].counts, figures), figures).total_us;
  }
  return totals;
}

}  // namespace

report::Measurement read_measurement(const Context& context, const fs::path& results,
                                     const fs::path& compiled, const std::vector<std::string>& types,
                                     Diagnostics& diagnostics) {
  // The profile's header says 1000 MHz on any device, so the clock is the one that the estimates use.
  const Figures figures = load_figures(load_hardware(context).device.architecture);
  report::Measurement measured{.wall_us = vitis::wall_microseconds(results),
                               .clock_mhz = figures["clock_mhz"]};
  std::map<std::string, double> totals;
  try {
    for (const auto& [layer, cycles] : vitis::layer_cycles(results, compiled))
      totals[operator_of_layer(layer, types)] += figures.to_us(cycles);
  } catch (const CheckError& warning) {
    merge_into(diagnostics, warning.diagnostics());
  }
  for (const auto& [name, us] : totals) measured.operators.push_back({name, us});
  std::ranges::stable_sort(measured.operators, std::greater{}, &report::OperatorTime::measured_us);
  return measured;
}

void estimate_beside(const Context& context, const Build& build, const Device& device,
                     const TensorMap& inputs, report::Measurement& measured) {
  if (build.models.front().nodes.empty() || measured.operators.empty()) return;
  const std::map<std::string, double> estimates = estimates_by_type(context, build, device, inputs);
  for (report::OperatorTime& op : measured.operators) {
    if (estimates.contains(op.name)) op.estimate_us = estimates.at(op.name);
  }
}

std::optional<double> measure(const Context& context, const Operator& op, const Device& device,
                              const Subject& subject, Diagnostics& warnings) {
  const Build build =
      build_models(context, {subject.wrapped}, {{op.type(), yaml_of(op)}}, device, {Flavor::Fast});
  Sample sample{.name = subject.test.name,
                .inputs = reference::make_inputs(op.spec, subject.test, op.config.dtypes.front())};
  const TrialResult run =
      run_trials(context, build, Flavor::Fast, {{0, by_input_name(op, sample.inputs)}}).front();
  if (!run.tensors) throw CheckError(run.diagnostics);
  merge_first_of_each_rule(warnings, run.diagnostics);
  if (!run.measured || run.measured->operators.empty()) return std::nullopt;

  // Other cases borrow their eps, and so cannot be judged alone.
  if (reference::is_ordinary(subject.test)) {
    std::vector<TensorType> types;
    for (const std::string& output : op.spec.outputs())
      types.push_back(sample.outputs.emplace_back(run.tensors->at(output)).type);
    sample.source =
        element_source(op, std::make_shared<BuiltNode>(build.models.front().nodes.front()), types);
    const AieTarget target;
    Diagnostics failures;
    const Judge judge(op, target, target.precision(op), load_cases(op).tolerance);
    merge_into(failures, gate_failures(judge.results_of(sample, failures), op, target));
    if (!failures.empty()) throw CheckError(failures);
  }
  const auto own = std::ranges::find(run.measured->operators, op.type(), &report::OperatorTime::name);
  return own != run.measured->operators.end() ? own->measured_us : run.measured->npu_us();
}

std::optional<double> AieTarget::measure(const Context& context, const Operator& op,
                                         const reference::Case& test, Diagnostics& warnings) const {
  const Device device = load_hardware(context).device;
  return aie::measure(context, op, device, {test, wrapped_node(op, test.shapes, device)}, warnings);
}

}  // namespace opsmith::aie
