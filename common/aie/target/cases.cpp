#include "aie/target/cases.h"

#include <algorithm>

#include "base/text.h"
#include "target/judge.h"
#include "aie/target/operator_nodes.h"
#include "aie/target/run/runner.h"
#include "graph/run.h"

namespace opsmith::flow {
namespace {

using Status = report::CaseResult::Status;

/// Unless asked to check all, the memory check takes the smallest cases up to this many operand elements in
/// all, which keeps it to about half a second.
constexpr std::int64_t kMemcheckBudget = 400'000;

/// One selected case on its way through. Its model has the same index in the build.
struct CaseRun {
  const TestCase* test = nullptr;
  std::optional<TensorMap> outputs;
  bool has_error = false;
  bool memory_checked = false;
  bool printed = false;
  report::RanOn ran_on;
};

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

void add_diagnostics(CaseRun& run, const Diagnostics& found, Diagnostics& all) {
  run.has_error |= has_errors(found);
  add_findings_of_case(run.test->name, found, all);
}

void simulate_cases(const Context& context, const Operator& op, const Build& build, aie::Flavor flavor,
                    const std::vector<std::size_t>& indices, std::vector<CaseRun>& runs,
                    Diagnostics& diagnostics) {
  std::vector<Trial> trials;
  for (const std::size_t index : indices)
    trials.emplace_back(index, by_input_name(op, runs[index].test->inputs));
  std::vector<TrialResult> results = run_trials(context, build, flavor, trials);
  for (std::size_t position = 0; position < results.size(); ++position) {
    CaseRun& run = runs[indices[position]];
    TrialResult& result = results[position];
    if (result.ran_on.runner == report::Runner::Sim && !result.ran_on.instead_of_board) {
      add_diagnostics(run, result.diagnostics, diagnostics);
    } else {
      // The vendor's tools take all cases as one model, so their findings are about no single one.
      run.has_error |= has_errors(result.diagnostics);
      run.ran_on = result.ran_on;
      merge_first_of_each_rule(diagnostics, result.diagnostics);
    }
    run.memory_checked =
        flavor == aie::Flavor::Memcheck && (result.tensors || has_errors(result.diagnostics));
    run.printed |= result.printed;
    if (!run.outputs) run.outputs = std::move(result.tensors);
  }
}

Build build_and_simulate(const Context& context, const Operator& op, const aie::Device& device,
                         std::vector<CaseRun>& runs, Diagnostics& diagnostics) {
  std::vector<graph::Model> models;
  for (const CaseRun& run : runs) models.push_back(wrapped_node(op, shapes_of(run.test->inputs), device));
  std::ranges::for_each(models, graph::require_runnable);
  std::vector<aie::Flavor> flavors{main_flavor(context.sim)};
  const bool adds_memcheck = !context.sim.memcheck && !context.sim.debug && context.sim.options.dump.empty();
  if (adds_memcheck) flavors.push_back(aie::Flavor::Memcheck);

  context.progress(sformat("Compiling {} and simulating {}", op.name, counted(runs.size(), "case")));
  Build build = build_models(context, models, {{op.type(), op.yaml()}}, device, flavors);
  merge_into(diagnostics, build.warnings);
  std::vector<std::size_t> planned;
  for (std::size_t index = 0; index < runs.size(); ++index) {
    add_diagnostics(runs[index], build.models[index].diagnostics, diagnostics);
    if (!runs[index].has_error) planned.push_back(index);
  }

  simulate_cases(has_errors(diagnostics) ? on_simulator(context) : context, op, build, flavors.front(),
                 planned, runs, diagnostics);
  if (adds_memcheck && !has_errors(diagnostics)) {
    Context quiet = on_simulator(context);
    quiet.sim.options.print_core = aie::kNoCore;
    simulate_cases(quiet, op, build, aie::Flavor::Memcheck, within_memcheck_budget(build, planned), runs,
                   diagnostics);
  }
  return build;
}

}  // namespace

std::vector<double> ordinary_eps(const reference::Oracle& oracle, const std::vector<TestCase>& cases) {
  std::vector<double> eps;
  const auto ordinary = std::ranges::find_if(cases, &TestCase::ordinary);
  if (ordinary == cases.end() || std::ranges::all_of(cases, &TestCase::ordinary)) return eps;
  for (const Tensor& golden : oracle.golden(ordinary->inputs)) eps.push_back(reference::eps_of(golden));
  return eps;
}

void run_cases(const Context& context, const Operator& op, const aie::Device& device,
               const std::vector<TestCase>& cases, report::Validation& validation) {
  const reference::Oracle oracle(op.spec, op.config.dtypes.front());
  std::vector<CaseRun> runs;
  for (const TestCase& test : cases) {
    if (test.selected) runs.push_back({&test});
  }
  Build build;
  try {
    build = build_and_simulate(context, op, device, runs, validation.diagnostics);
  } catch (const CheckError& error) {
    merge_into(validation.diagnostics, error.diagnostics());
  }

  const std::vector<double> borrowed_eps = ordinary_eps(oracle, cases);
  for (std::size_t index = 0; index < runs.size(); ++index) {
    CaseRun& run = runs[index];
    validation.ran_on = run.ran_on;
    validation.printed |= run.printed;
    std::vector<report::CaseResult> results{
        {.name = run.test->name, .input_shapes = shapes_of(run.test->inputs)}};
    if (run.outputs) {
      Sample sample{.name = run.test->name,
                    .inputs = run.test->inputs,
                    .node = &build.models[index].nodes.front(),
                    .goldens = run.test->goldens};
      for (const std::string& output : op.spec.outputs())
        sample.outputs.push_back(std::move(run.outputs->at(output)));
      if (!run.test->ordinary) sample.eps = borrowed_eps;
      results = judge(oracle, op, validation.tolerance, sample);
    }
    for (report::CaseResult& result : results) {
      if (run.has_error && result.status != Status::Failed) result.status = Status::Error;
      result.memory_checked = run.memory_checked;
      validation.cases.push_back(result);
    }
  }
  merge_into(validation.diagnostics, gate_failures(validation.cases, op));
}

}  // namespace opsmith::flow
