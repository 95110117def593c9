#include "flow/performance/tune.h"

#include <algorithm>

#include "base/text.h"
#include "flow/performance/profile.h"
#include "flow/verify/activations.h"
#include "graph/spec/spec.h"
#include "project/yaml_edit.h"
#include "target/targets.h"

namespace opsmith::flow {
namespace {

constexpr std::size_t kLargestCasesTuned = 3;

/// The cases to time, one for each set of shapes.
class TimedCases {
 public:
  explicit TimedCases(const Operator& op) : described_(load_cases(op).cases) {
    std::ranges::stable_partition(described_, reference::is_ordinary);
  }

  void add(const reference::Case& test) {
    if (std::ranges::count(chosen_, test.shapes, &reference::Case::shapes) == 0) chosen_.push_back(test);
  }

  /// Shapes that no case has get the values of the first ordinary one.
  void add(const std::string& name, const std::vector<Shape>& shapes) {
    const auto found = std::ranges::find(described_, shapes, &reference::Case::shapes);
    add(found != described_.end() ? *found : reference::Case{name, shapes, described_.front().values});
  }

  [[nodiscard]] const std::vector<reference::Case>& all() const { return chosen_; }

 private:
  std::vector<reference::Case> described_;
  std::vector<reference::Case> chosen_;
};

void add_usual_cases(const Operator& op, const std::vector<Activations>& activations, TimedCases& timed) {
  const std::vector<reference::Case> cases = performance_cases(op);
  for (const reference::Case& test : cases) {
    if (is_production_case(test)) timed.add(test);
  }
  for (const Activations& real : activations) timed.add(real.name, shapes_of(real.inputs));
  if (!timed.all().empty()) return;
  for (auto test = cases.rbegin(); test != cases.rend() && timed.all().size() < kLargestCasesTuned; ++test)
    timed.add(test->name, test->shapes);
}

bool spec_takes(const Operator& op, const std::vector<Shape>& shapes) {
  if (shapes.size() != op.spec.inputs().size()) return false;
  try {
    static_cast<void>(graph::bind_spec(op.spec, shapes, op.config.rank_free));
    return true;
  } catch (const InputError&) {
    return false;
  }
}

/// Empty knobs remove an entry. Returns whether the file changed.
bool store_tuning(const Context& context, Operator& op, const project::Tuning& updates) {
  const FileLock lock = lock_operator(context, op.name);
  // Read again, as another tune may have stored other shapes meanwhile.
  const fs::path path = op.folder / kTuningFile;
  const project::Tuning before = project::read_tuning(path);
  project::Tuning after = before;
  for (const auto& [key, knobs] : updates) {
    after[key] = knobs;
    if (knobs.empty()) after.erase(key);
  }
  op.tuning = after;
  if (after == before) return false;
  const std::string plain = project::to_yaml(after);
  const std::string text = project::with_comments_of(fs::exists(path) ? read_text(path) : "", plain);
  if (after.empty() && text == plain) return fs::remove(path);
  write_file(path, text);
  return true;
}

Diagnostic no_knobs_note(const Operator& op, const Target& target) {
  return {.rule = "TUN001",
          .severity = Severity::Note,
          .where = display_path(op.folder),
          .what = sformat("{} declares no knobs, so there is nothing to search", op.name),
          .fix = target.facts.knobs_advice};
}

}  // namespace

report::Tuning tune(const Context& context, Operator& op, const TuneOptions& options) {
  require_runner_with_times(context);
  const Target& target = target_of(context, op);
  require_feature(context, target, Feature::Tuning, "tune");
  const std::vector<Activations> activations =
      options.shapes.empty() ? real_activations(context, op) : std::vector<Activations>{};

  TimedCases timed(op);
  project::Tuning updates;
  for (const std::vector<Shape>& shapes : options.shapes) timed.add("instance", shapes);
  if (!options.cases.empty()) {
    for (const reference::Case& test : performance_cases(op, options.cases)) timed.add(test);
  } else if (options.shapes.empty()) {
    add_usual_cases(op, activations, timed);
    for (const auto& [key, knobs] : op.tuning) {
      if (key != target.tuning_key(context, key.shapes)) continue;
      updates[key] = {};
      if (spec_takes(op, key.shapes)) timed.add("stored", key.shapes);
    }
  }

  report::Tuning result{.name = op.name, .device = target.device(context)};
  const KnobSpace space = target.knobs(context, op, timed.all().front().shapes);
  if (space.empty()) result.diagnostics.push_back(no_knobs_note(op, target));
  for (const reference::Case& test : timed.all()) {
    const project::TuningKey key = target.tuning_key(context, test.shapes);
    if (space.empty() && !op.tuning.contains(key)) continue;
    context.progress(sformat("Tuning {} for the case {}", op.name, test.name));
    result.shapes.push_back(target.tune(context, op, space, test, activations, result.diagnostics));
    updates[key] = result.shapes.back().knobs;
  }
  if (store_tuning(context, op, updates)) result.changed_file = display_path(op.folder / kTuningFile);
  return result;
}

}  // namespace opsmith::flow
