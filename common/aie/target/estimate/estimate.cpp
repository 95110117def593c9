#include "aie/target/estimate/estimate.h"

#include <algorithm>
#include <set>

#include "aie/cost/pricing.h"
#include "base/json.h"
#include "base/overwrite.h"
#include "base/paths.h"
#include "base/text.h"
#include "flow/verify/activations.h"
#include "aie/target/estimate/floor.h"
#include "aie/target/estimate/measured.h"
#include "aie/target/operator_nodes.h"
#include "aie/target/run/runner.h"
#include "target/stages.h"
#include "aie/target/hardware.h"
#include "flow/verify/validate.h"
#include "target/targets.h"
#include "graph/spec/spec.h"
#include "report/html.h"
#include "report/pages.h"
#include "aie/target/estimate/trace.h"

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
    const bool is_in_use = test.name.starts_with("model");
    const bool is_large = reference::is_ordinary(test) && input_elements(test) >= kLeastTimedElements;
    ((is_in_use || is_large) && seen.insert(test.shapes).second ? chosen : spare).push_back(test);
  }
  // An operator of one fixed shape makes up the number with other data, on which its time may depend.
  spare.resize(std::min(spare.size(), kLeastCases - std::min(kLeastCases, chosen.size())));
  chosen.insert(chosen.end(), spare.begin(), spare.end());
  return chosen;
}

report::CaseProfile profile_of(const Operator& op, const reference::Case& test, const aie::Plan& plan,
                               const aie::KernelWork& work, const aie::Figures& figures) {
  const graph::Model spec = graph::bind_spec(op.spec, test.shapes, op.config.rank_free);
  const report::Floor floor = floor_of(spec, plan.device, figures);
  const aie::Timeline timeline = aie::play_in_time(plan, work, figures, /*with_intervals=*/true);
  const aie::Played played{plan, work, timeline, figures};
  return {.name = test.name,
          .input_shapes = test.shapes,
          .shape = graph::output_types(spec).front().shape,
          .estimate_us = timeline.total_us,
          .floor = floor,
          .nodes_us = node_by_node_us(spec, plan.device, figures),
          .bottleneck = bottleneck_of(played),
          .advice = advice_on(played, floor.bytes),
          .plan = plan,
          .work = work,
          .timeline = timeline};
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

}  // namespace

std::vector<report::CaseProfile> estimate(const Context& context, const Operator& op,
                                          const aie::Device& device, const std::vector<Subject>& subjects) {
  std::vector<graph::Model> models;
  std::vector<Trial> trials;
  for (const Subject& subject : subjects) {
    trials.emplace_back(models.size(), by_input_name(op, reference::make_inputs(op.spec, subject.test,
                                                                                op.config.dtypes.front())));
    models.push_back(subject.wrapped);
  }
  const Build build = build_models(context, models, {{op.type(), op.yaml()}}, device, {aie::Flavor::Counted});
  if (const Diagnostics found = diagnostics_of(build); has_errors(found)) throw CheckError(found);
  const std::vector<TrialResult> runs = simulate(context, build, aie::Flavor::Counted, std::move(trials));

  const aie::Figures figures = aie::load_figures(device.architecture);
  std::vector<report::CaseProfile> profiles;
  for (std::size_t index = 0; index < subjects.size(); ++index) {
    if (!runs[index].tensors) throw CheckError(runs[index].diagnostics);
    const aie::Plan& plan = build.models[index].nodes.front().programs.at(aie::Flavor::Counted).plan;
    profiles.push_back(profile_of(op, subjects[index].test, plan,
                                  aie::price_work(plan, runs[index].counts, figures), figures));
  }
  return profiles;
}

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

Diagnostics warning_if_wrong(const Context& context, const Operator& op,
                             const report::Validation& validation) {
  if (validation.ok()) return {};
  return {{.rule = "PRF001",
           .severity = Severity::Warning,
           .where = display_path(op.folder),
           .what = sformat("these times are for an operator whose results are wrong: {}",
                           tally(validation.cases)),
           .fix = sformat("see `{}`", make_command(context, op, "validate"))}};
}

report::Profile profile(const Context& context, const std::string& name, const ProfileOptions& options) {
  require_runner_with_times(context);
  const Operator op = load_operator(context, name);
  const aie::Device device = load_target(context).device;
  if (options.trace) require_trace_is_no_input(context, op, *options.trace);
  const StageRun stage(context, op, Stage::Performance);
  std::vector<Subject> subjects;
  for (const reference::Case& test : performance_cases(op, options.cases))
    subjects.push_back({test, wrapped_node(op, test.shapes, device)});

  context.progress(sformat("Counting the work of {} in {}", name, counted(subjects.size(), "case")));
  report::Profile result{name, describe(device), estimate(context, op, device, subjects)};
  // For the page's errors. A kernel that is still wrong can be timed all the same.
  Context unchecked = on_simulator(context);
  unchecked.sim.memcheck = false;
  const report::Validation validation = validate(unchecked, op, device, {.cases = options.cases});
  result.diagnostics = warning_if_wrong(context, op, validation);
  if (context.runner.kind == report::Runner::Board && validation.ok()) {
    for (std::size_t index = 0; index < subjects.size(); ++index)
      result.cases[index].measured_us = measure(context, op, device, subjects[index], result.diagnostics);
  }
  const fs::path page = context.workspace.op_build_folder(name) / "report.html";
  if (options.trace)
    write_file(*options.trace, report::to_trace(result.cases.back().plan, result.cases.back().timeline));
  const FileLock lock = lock_operator(context, name);
  write_files(context.workspace.op_build_folder(name),
              {{"performance.md", to_markdown(to_document(result))},
               {"performance.json", json_text(nlohmann::json(result))}});
  write_file(page, to_html(operator_page(result, validation)));
  context.progress(sformat("The pictures are in {}", display_path(page)));
  if (options.cases.empty()) stage.finish(true);
  return result;
}

}  // namespace opsmith::flow
