#include "ascend/target/ascend_target.h"
#include "ascend/target/operator.h"
#include "base/text.h"

namespace opsmith::ascend {
namespace {

/// A kernel keeps its constants in float32, whatever its tensors are.
Precision precision_for(DType floats) {
  return {.floats = floats, .constants = DType::Float32, .is_named = true};
}

}  // namespace

Precision AscendTarget::precision(const Operator& op) const {
  return precision_for(float_choices(op.spec).back());
}

std::vector<Precision> AscendTarget::precisions(const Context& context, const Operator& op) const {
  std::vector<Precision> all;
  for (const DType floats : float_choices(op.spec, load_host_operator(context, op).definition))
    all.push_back(precision_for(floats));
  return all;
}

CaseRuns AscendTarget::run_cases(const Context& context, const Operator& op, const Precision& precision,
                                 std::span<const TestCase* const> cases) const {
  const HostOperator loaded = load_host_operator(context, op);
  context.progress(
      sformat("Running {} of {} in {}", counted(cases.size(), "case"), op.name, name_of(precision.floats)));
  std::vector<Call> calls;
  for (const TestCase* test : cases) calls.push_back(call_of(op, test->inputs, precision.floats));
  std::vector<CallResult> results = run_calls(context, loaded, calls);

  CaseRuns done;
  done.diagnostics = unchecked_signatures(op, loaded.definition);
  for (std::size_t index = 0; index < calls.size(); ++index) {
    add_findings_of_case(name_of_run(*cases[index], precision), results[index].diagnostics, done.diagnostics);
    CaseRun& run = done.runs.emplace_back();
    run.inputs = std::move(calls[index].inputs);
    run.outputs = std::move(results[index].outputs);
    run.has_error = !run.outputs;
    run.memory_checked = true;
  }
  done.diagnostics = blamed_on(op.type(), done.diagnostics);
  return done;
}

}  // namespace opsmith::ascend
