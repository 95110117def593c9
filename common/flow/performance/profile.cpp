#include "flow/performance/profile.h"

#include <algorithm>
#include <set>

#include "base/json.h"
#include "base/overwrite.h"
#include "base/paths.h"
#include "base/text.h"
#include "flow/stages.h"
#include "flow/verify/activations.h"
#include "flow/verify/validate.h"
#include "report/html.h"
#include "report/pages.h"
#include "target/targets.h"

namespace opsmith::flow {
namespace {

constexpr std::size_t kLeastCases = 8;
/// Below this, a case times little but the start of a phase.
constexpr std::int64_t kLeastTimedElements = 4000;

std::int64_t input_elements(const reference::Case& test) {
  std::int64_t elements = 0;
  for (const Shape& shape : test.shapes) elements = std::max(elements, element_count(shape));
  return elements;
}

std::vector<reference::Case> cases_worth_timing(const std::vector<reference::Case>& all) {
  std::vector<reference::Case> chosen;
  std::vector<reference::Case> spare;
  std::set<std::vector<Shape>> seen;
  for (const reference::Case& test : all) {
    const bool is_in_use = is_production_case(test);
    const bool is_large = reference::is_ordinary(test) && input_elements(test) >= kLeastTimedElements;
    ((is_in_use || is_large) && seen.insert(test.shapes).second ? chosen : spare).push_back(test);
  }
  // An operator of one fixed shape makes up the number with other data, on which its time may depend.
  spare.resize(std::min(spare.size(), kLeastCases - std::min(kLeastCases, chosen.size())));
  chosen.insert(chosen.end(), spare.begin(), spare.end());
  return chosen;
}

void require_trace_is_no_input(const Context& context, const Operator& op, const fs::path& trace) {
  if (!fs::exists(trace)) return;
  std::vector<fs::path> inputs = files_behind_activations(context, op);
  inputs.push_back(context.vitis_config.value_or(""));
  // No source is JSON, and an earlier trace may lie among them.
  for (const fs::path name : files_below(op.folder)) {
    if (name.extension() != ".json") inputs.push_back(op.folder / name);
  }
  require_replaceable(
      {.inputs = inputs, .outputs = {{.path = trace, .rule = "USE001"}}, .option = "--trace"});
}

Diagnostic wrong_results_warning(const Context& context, const Operator& op,
                                 const report::Validation& validation) {
  return {
      .rule = "PRF001",
      .severity = Severity::Warning,
      .where = display_path(op.folder),
      .what = sformat("these times are for an operator whose results are wrong: {}", tally(validation.cases)),
      .fix = sformat("see `{}`", make_command(context, op, "validate"))};
}

}  // namespace

std::vector<reference::Case> performance_cases(const Operator& op, const std::vector<std::string>& names) {
  std::vector<reference::Case> cases = load_cases(op).cases;
  std::vector<std::string> known;
  for (const reference::Case& test : cases) known.push_back(test.name);
  require_cases(op, names, known);
  if (names.empty()) {
    cases = cases_worth_timing(cases);
  } else {
    std::erase_if(cases,
                  [&](const reference::Case& test) { return std::ranges::count(names, test.name) == 0; });
  }
  std::ranges::stable_sort(cases, {}, input_elements);
  return cases;
}

void require_runner_with_times(const Context& context) {
  if (context.runner.kind != report::Runner::X86Sim) return;
  throw InputError({.rule = "USE001",
                    .where = "--runner",
                    .what = "x86sim counts no cycles, so it gives no times",
                    .fix = "choose sim for estimates, or board to measure"});
}

report::Profile profile(const Context& context, const Operator& op, const ProfileOptions& options) {
  const Target& target = target_of(context, op);
  if (options.measured) require_feature(context, target, Feature::DeviceProfile, "--measured");
  if (options.trace) {
    require_feature(context, target, Feature::Trace, "--trace");
    require_trace_is_no_input(context, op, *options.trace);
  }
  require_runner_with_times(context);
  const StageRun stage(context, op, Stage::Performance);
  const std::vector<reference::Case> cases = performance_cases(op, options.cases);
  report::Profile result = target.estimate(context, op, cases, options);
  result.name = op.name;
  result.target = target.facts.name;
  result.device = target.device(context);

  // For the page's errors. A kernel that is still wrong can be timed all the same.
  Context unchecked = on_simulator(context);
  unchecked.sim.memcheck = false;
  ValidateOptions checked{.cases = options.cases};
  // With no cache to answer, all cases and the models' runs would take far longer than the estimate.
  if (checked.cases.empty() && !target.validation_basis(context)) {
    for (const reference::Case& test : cases) checked.cases.push_back(test.name);
  }
  const report::Validation validation = validate(unchecked, op, checked);
  if (!validation.ok()) {
    result.diagnostics.push_back(wrong_results_warning(context, op, validation));
  } else if (context.runner.kind == report::Runner::Board) {
    for (std::size_t index = 0; index < cases.size(); ++index)
      result.cases.at(index).measured_us = target.measure(context, op, cases[index], result.diagnostics);
  }

  const fs::path folder = report_folder(context, op);
  const FileLock lock = lock_operator(context, op.name);
  write_files(folder, {{"performance.md", to_markdown(to_document(result))},
                       {"performance.json", json_text(nlohmann::json(result))},
                       {"report.html", to_html(operator_page(result, validation))}});
  context.progress(sformat("The pictures are in {}", display_path(folder / "report.html")));
  if (options.cases.empty()) stage.finish(true);
  return result;
}

}  // namespace opsmith::flow
