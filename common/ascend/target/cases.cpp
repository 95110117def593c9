#include "ascend/target/cases.h"

#include <algorithm>
#include <cmath>

#include "base/text.h"
#include "ascend/target/operator.h"
#include "flow/verify/chosen_cases.h"
#include "target/judge.h"

namespace opsmith::flow {
namespace {

/// Below 2^-14, float16's values are this far apart, so even perfect rounding has a large relative error.
constexpr double kSubnormalStep = 0x1p-24;
constexpr double kSmallestNormalHalf = 0x1p-14;

/// Puts the float16 result in place of each subnormal golden of which it is a neighbour. Returns how many.
std::int64_t accept_subnormal_neighbours(const Tensor& actual, Tensor& golden) {
  const std::vector<double> actuals = to_doubles(actual);
  std::int64_t accepted = 0;
  for (std::size_t index = 0; index < actuals.size(); ++index) {
    float& wanted = golden.as<float>()[index];
    const double difference = std::abs(actuals[index] - wanted);
    if (std::abs(wanted) < kSmallestNormalHalf && difference > 0 && difference < kSubnormalStep) {
      wanted = static_cast<float>(actuals[index]);
      ++accepted;
    }
  }
  return accepted;
}

/// Judges an operator's results in one dtype.
struct DtypeJudge {
  const Operator& op;
  DType floats;
  /// A kernel keeps its constants in float32, whatever its tensors are, and so must the golden.
  const reference::Oracle& in_float32;
  const reference::Oracle& gate;
  reference::Tolerance tolerance;
  /// An ordinary case's, for those that are not.
  std::vector<double> borrowed_eps;

  [[nodiscard]] reference::Verdict verdict_on(const TestCase& test, const ascend::Call& call,
                                              const Tensor& actual, const Tensor& golden,
                                              std::size_t output) const {
    const auto against = [&](const Tensor& wanted, std::optional<double> eps) {
      return test.goldens.empty() ? gate.judge(call.inputs, actual, wanted, tolerance, eps, output)
                                  : reference::judge(actual, wanted, gate.gate_for(output, tolerance, eps));
    };
    const bool borrows = !test.ordinary && !borrowed_eps.empty();
    reference::Verdict first = against(golden, borrows ? std::optional(borrowed_eps[output]) : std::nullopt);
    if (first.passed || first.exact || tolerance.strict || actual.type.dtype != DType::Float16) return first;

    Tensor reachable = cast(golden, DType::Float32);
    const std::int64_t accepted = accept_subnormal_neighbours(actual, reachable);
    reference::Verdict second = against(reachable, first.eps);
    second.at_range_limit += accepted;
    // The vendor's rule knows no such allowance.
    second.strict = first.strict;
    return second;
  }

  void add_results(const TestCase& test, const ascend::Call& call, const ascend::CallResult& run,
                   report::Validation& validation) const {
    const report::CaseResult unjudged{.name = sformat("{}, {}", test.name, name_of(floats)),
                                      .input_shapes = shapes_of(test.inputs),
                                      .status = report::CaseResult::Status::Error,
                                      .memory_checked = true,
                                      .dtype = floats};
    const auto tell = [&](const Diagnostics& found) {
      add_findings_of_case(unjudged.name, found, validation.diagnostics);
    };
    tell(run.diagnostics);
    if (!run.outputs) return validation.cases.push_back(unjudged);

    const std::vector<Tensor> goldens = test.goldens.empty() ? in_float32.golden(call.inputs) : test.goldens;
    for (std::size_t output = 0; output < goldens.size(); ++output) {
      const Tensor& actual = run.outputs->at(output);
      const std::string& tensor = op.spec.outputs()[output];
      report::CaseResult& result = validation.cases.emplace_back(unjudged);
      if (goldens.size() > 1) result.name += ", " + tensor;
      if (actual.type.shape != goldens[output].type.shape) {
        tell({{.rule = "VAL003",
               .where = display_path(ascend_folder(op) / "op_host"),
               .what = sformat("the output {} has the shape {}, and the spec gives {}", quote(tensor),
                               to_text(actual.type.shape), to_text(goldens[output].type.shape)),
               .fix = "correct the operator's shape inference"}});
        continue;
      }
      set_verdict(result, actual, goldens[output], verdict_on(test, call, actual, goldens[output], output));
    }
  }
};

}  // namespace

void run_ascend_cases(const Context& context, const Operator& op, const std::vector<TestCase>& cases,
                      report::Validation& validation, std::optional<DType> only) {
  std::vector<const TestCase*> selected;
  for (const TestCase& test : cases) {
    if (test.selected) selected.push_back(&test);
  }
  const reference::Oracle in_float32(op.spec, DType::Float32);
  const std::vector<double> borrowed_eps = ordinary_eps(in_float32, cases);
  try {
    const ascend::HostOperator loaded = load_ascend_operator(context, op);
    merge_into(validation.diagnostics, unchecked_signatures(op, loaded.definition));
    for (const DType floats : only ? std::vector{*only} : ascend_dtypes(op.spec, loaded.definition)) {
      context.progress(
          sformat("Running {} of {} in {}", counted(selected.size(), "case"), op.name, name_of(floats)));
      std::vector<ascend::Call> calls;
      for (const TestCase* test : selected) calls.push_back(ascend_call(op, test->inputs, floats));
      const std::vector<ascend::CallResult> runs = run_ascend_calls(context, loaded, calls);
      const reference::Oracle gate(op.spec, floats);
      const DtypeJudge judged{op, floats, in_float32, gate, validation.tolerance, borrowed_eps};
      for (std::size_t index = 0; index < calls.size(); ++index)
        judged.add_results(*selected[index], calls[index], runs[index], validation);
    }
  } catch (const CheckError& error) {
    merge_into(validation.diagnostics, error.diagnostics());
  }
  for (Diagnostic& failure : gate_failures(validation.cases, op)) {
    failure.where = display_path(ascend_folder(op));
    failure.fix = "compare the kernel and the tiling with the spec; --case runs this case alone";
    validation.diagnostics.push_back(failure);
  }
}

report::Validation validate_for_ascend(const Context& context, const Operator& op,
                                       const ValidateOptions& options) {
  require_runner(context, Vendor::Ascend);
  const project::CaseFile file = load_cases(op);
  report::Validation validation{.name = op.name,
                                .device = ascend::describe(ascend::Platform{}),
                                .tolerance = chosen_tolerance(file, options),
                                .target = name_of(Vendor::Ascend)};
  run_ascend_cases(
      context, op,
      chosen_cases(op, file, wanted_activations(context, op, file, options), options, DType::Float32),
      validation);
  return validation;
}

}  // namespace opsmith::flow
