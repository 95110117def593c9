#include "aie/target/aie_target.h"

#include <algorithm>

#include "aie/build/compiler.h"
#include "aie/emit/emit.h"
#include "aie/plan/plan_json.h"
#include "aie/target/hardware.h"
#include "aie/target/operator_nodes.h"
#include "aie/target/run/element_source.h"
#include "aie/target/run/runner.h"
#include "base/json.h"
#include "base/text.h"
#include "graph/analysis/shapes.h"
#include "graph/run.h"

namespace opsmith::aie {
namespace {

/// Unless asked to check all, the memory check takes the smallest cases up to this many operand elements in
/// all, which keeps it to about half a second.
constexpr std::int64_t kMemcheckBudget = 400'000;

/// One selected case on its way through. Its model has the same index in the build.
struct Attempt {
  const TestCase* test = nullptr;
  std::optional<TensorMap> outputs;
  bool has_error = false;
  bool memory_checked = false;
  bool printed = false;
  report::RanOn ran_on;
};

/// The places of the inputs that before.onnxtxt splits into terms, so that the kernel gets all their bits.
std::set<std::size_t> split_inputs(const Operator& op) {
  std::set<std::size_t> places;
  if (!op.custom.before) return places;
  const std::vector<std::string>& inputs = op.custom.before->inputs();
  for (const graph::Node& node : op.custom.before->nodes()) {
    if (graph::qualified_type(node).starts_with(kSplitFunction))
      places.insert(std::ranges::find(inputs, node.inputs.at(0)) - inputs.begin());
  }
  return places;
}

std::int64_t operand_elements(const BuiltModel& model) {
  const graph::CustomNode& node = model.nodes.front().node;
  std::int64_t elements = element_count(node.output_type.shape);
  for (const TensorType& input : node.input_types) elements += element_count(input.shape);
  return elements;
}

std::vector<std::size_t> within_memcheck_budget(const Build& build, std::vector<std::size_t> indices) {
  std::ranges::stable_sort(indices, {},
                           [&](std::size_t index) { return operand_elements(build.models[index]); });
  std::int64_t spent = 0;
  std::erase_if(indices, [&](std::size_t index) {
    return (spent += operand_elements(build.models[index])) > kMemcheckBudget;
  });
  return indices;
}

void add_diagnostics(Attempt& run, const Diagnostics& found, Diagnostics& all) {
  run.has_error |= has_errors(found);
  add_findings_of_case(run.test->name, found, all);
}

void simulate_cases(const Context& context, const Operator& op, const Build& build, Flavor flavor,
                    const std::vector<std::size_t>& indices, std::vector<Attempt>& runs,
                    Diagnostics& diagnostics) {
  std::vector<Trial> trials;
  for (const std::size_t index : indices)
    trials.emplace_back(index, by_input_name(op, runs[index].test->inputs));
  std::vector<TrialResult> results = run_trials(context, build, flavor, trials);
  for (std::size_t position = 0; position < results.size(); ++position) {
    Attempt& run = runs[indices[position]];
    TrialResult& result = results[position];
    if (result.ran_on.runner == report::Runner::Sim && !result.ran_on.instead_of_board) {
      add_diagnostics(run, result.diagnostics, diagnostics);
    } else {
      // The vendor's tools take all cases as one model, so their findings are about no single one.
      run.has_error |= has_errors(result.diagnostics);
      run.ran_on = result.ran_on;
      merge_first_of_each_rule(diagnostics, result.diagnostics);
    }
    run.memory_checked = flavor == Flavor::Memcheck && (result.tensors || has_errors(result.diagnostics));
    run.printed |= result.printed;
    if (!run.outputs) run.outputs = std::move(result.tensors);
  }
}

Build build_and_simulate(const Context& context, const Operator& op, const Device& device,
                         std::vector<Attempt>& runs, Diagnostics& diagnostics) {
  std::vector<graph::Model> models;
  for (const Attempt& run : runs) models.push_back(wrapped_node(op, shapes_of(run.test->inputs), device));
  std::ranges::for_each(models, graph::require_runnable);
  std::vector<Flavor> flavors{main_flavor(context.sim)};
  const bool adds_memcheck = !context.sim.memcheck && !context.sim.debug && context.sim.dump.empty();
  if (adds_memcheck) flavors.push_back(Flavor::Memcheck);

  context.progress(sformat("Compiling {} and simulating {}", op.name, counted(runs.size(), "case")));
  Build build = build_models(context, models, {{op.type(), yaml_of(op)}}, device, flavors);
  merge_into(diagnostics, build.warnings);
  std::vector<std::size_t> planned;
  for (std::size_t index = 0; index < runs.size(); ++index) {
    add_diagnostics(runs[index], build.models[index].diagnostics, diagnostics);
    if (!runs[index].has_error) planned.push_back(index);
  }

  simulate_cases(has_errors(diagnostics) ? on_simulator(context) : context, op, build, flavors.front(),
                 planned, runs, diagnostics);
  if (adds_memcheck && !has_errors(diagnostics)) {
    simulate_cases(without_prints(on_simulator(context)), op, build, Flavor::Memcheck,
                   within_memcheck_budget(build, planned), runs, diagnostics);
  }
  return build;
}

}  // namespace

Precision AieTarget::precision(const Operator& op) const {
  return {op.config.dtypes.front(), op.config.dtypes.front(), split_inputs(op)};
}

std::vector<Precision> AieTarget::precisions(const Context& /*context*/, const Operator& op) const {
  return {precision(op)};
}

CaseRuns AieTarget::run_cases(const Context& context, const Operator& op, const Precision& /*precision*/,
                              std::span<const TestCase* const> cases) const {
  std::vector<Attempt> attempts;
  for (const TestCase* test : cases) attempts.push_back({test});
  CaseRuns done;
  const auto build = std::make_shared<Build>();
  try {
    *build = build_and_simulate(context, op, load_hardware(context).device, attempts, done.diagnostics);
  } catch (const CheckError& error) {
    merge_into(done.diagnostics, error.diagnostics());
  }
  for (std::size_t index = 0; index < attempts.size(); ++index) {
    Attempt& attempt = attempts[index];
    done.ran_on = attempt.ran_on;
    done.printed |= attempt.printed;
    CaseRun& run = done.runs.emplace_back();
    run.has_error = attempt.has_error;
    run.memory_checked = attempt.memory_checked;
    if (!attempt.outputs || build->models.empty()) continue;
    run.inputs = attempt.test->inputs;
    std::vector<Tensor>& outputs = run.outputs.emplace();
    std::vector<TensorType> types;
    for (const std::string& output : op.spec.outputs())
      types.push_back(outputs.emplace_back(std::move(attempt.outputs->at(output))).type);
    run.source = element_source(op, {build, &build->models[index].nodes.front()}, types);
  }
  return done;
}

std::optional<std::string> AieTarget::validation_basis(const Context& context) const {
  const Device device = load_hardware(context).device;
  return json_line(nlohmann::json{device, sim_options(context)}) + toolchain_key({device.architecture});
}

}  // namespace opsmith::aie
