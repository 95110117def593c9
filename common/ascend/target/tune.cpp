// A setting is timed by telling the untuned operator that the platform has that much, which takes no compile.

#include <algorithm>
#include <chrono>

#include "ascend/cost/estimate.h"
#include "ascend/target/ascend_target.h"
#include "ascend/target/knobs.h"
#include "ascend/target/operator.h"
#include "base/text.h"
#include "target/judge.h"

namespace opsmith::ascend {
namespace {

/// A smaller gain is not worth an entry.
constexpr double kLeastSpeedUp = 1.005;

struct TimedSetting {
  project::Knobs knobs;
  report::CaseProfile profile;
};

Operator tuned_as(Operator op, const std::vector<Shape>& shapes, const project::Knobs& knobs) {
  op.tuning.erase(key_for(shapes));
  if (!knobs.empty()) op.tuning[key_for(shapes)] = knobs;
  return op;
}

class KnobSearch {
 public:
  KnobSearch(const Context& context, const Operator& op, const reference::Case& timed)
      : context_(context), op_(op), loaded_(load_host_operator(context, tuned_as(op, timed.shapes, {}))) {
    // The first is float16, in which ATC runs a model.
    const DType floats = float_choices(op.spec, loaded_.definition).front();
    call_ = call_of(op, reference::make_inputs(op.spec, timed, floats), floats);
    const CallResult run = run_with({});
    if (!run.outputs) throw CheckError(run.diagnostics);
    timed_.push_back({{}, estimate_call(call_, run)});
  }

  [[nodiscard]] report::CaseProfile defaults() const { return timed_.front().profile; }

  /// One knob at a time, from the best so far. Gives all that ran, fastest first.
  std::vector<TimedSetting> search(const KnobSpace& space, const project::Knobs& stored,
                                   report::SearchEffort& effort) {
    try_setting(stored, effort);
    for (int round = 0; round < 2; ++round) {
      for (const auto& [name, values] : space) {
        const project::Knobs best = fastest_first().front().knobs;
        for (const project::KnobValue& value : values) {
          project::Knobs knobs = best;
          knobs[name] = value;
          try_setting(knobs, effort);
        }
      }
    }
    return fastest_first();
  }

 private:
  [[nodiscard]] CallResult run_with(const project::Knobs& knobs) const {
    return run_on_host(loaded_, {call_}, context_.cache(),
                       {platform_with(op_, knobs), context_.sim.time_limit})
        .front();
  }

  void try_setting(const project::Knobs& knobs, report::SearchEffort& effort) {
    const Platform platform = platform_with(op_, knobs);
    if (!tried_.emplace(platform.vector_cores, platform.ub_bytes).second) return;
    ++effort.candidates;
    const CallResult run = run_with(knobs);
    if (run.outputs)
      timed_.push_back({knobs, estimate_call(call_, run)});
    else
      ++effort.dropped;
  }

  [[nodiscard]] std::vector<TimedSetting> fastest_first() const {
    std::vector<TimedSetting> sorted = timed_;
    std::ranges::stable_sort(sorted, {}, [](const TimedSetting& each) { return each.profile.estimate_us; });
    return sorted;
  }

  const Context& context_;
  const Operator& op_;
  HostOperator loaded_;
  Call call_;
  std::set<std::pair<int, std::int64_t>> tried_{{Platform{}.vector_cores, Platform{}.ub_bytes}};
  std::vector<TimedSetting> timed_;
};

/// In every dtype, on `timed` and on the activations of its shapes.
Diagnostics gate_faults(const Context& context, const Operator& op, const Target& target,
                        const reference::Case& timed, const std::vector<Activations>& activations) {
  report::Validation validation{.tolerance = load_cases(op).tolerance};
  for (const Precision& precision : target.precisions(context, op)) {
    std::vector<TestCase> cases{make_test_case(op, timed, precision)};
    for (const Activations& real : activations) {
      if (shapes_of(real.inputs) == timed.shapes && precision.floats == target.precision(op).floats)
        cases.push_back({real.name, real.inputs});
    }
    judge_cases(context, op, cases, validation, precision);
  }
  std::erase_if(validation.diagnostics,
                [](const Diagnostic& each) { return each.severity != Severity::Error; });
  return validation.diagnostics;
}

std::vector<std::string> changes_between(const report::CaseProfile& before,
                                         const report::CaseProfile& after) {
  std::vector<std::string> changes;
  for (std::size_t index = 0; index < before.usage.size(); ++index) {
    const report::Usage& was = before.usage[index];
    if (was.amount != after.usage[index].amount)
      changes.push_back(sformat("{} {} -> {}", was.heading, was.amount, after.usage[index].amount));
  }
  return changes;
}

}  // namespace

project::TuningKey AscendTarget::tuning_key(const Context& /*context*/,
                                            const std::vector<Shape>& shapes) const {
  return key_for(shapes);
}

KnobSpace AscendTarget::knobs(const Context& /*context*/, const Operator& op,
                              const std::vector<Shape>& /*shapes*/) const {
  return knobs_of(op);
}

report::TunedShape AscendTarget::tune(const Context& asked, const Operator& op, const KnobSpace& space,
                                      const reference::Case& timed,
                                      const std::vector<Activations>& activations,
                                      Diagnostics& /*warnings*/) const {
  const Context context = without_progress(asked);
  const auto faults_with = [&](const project::Knobs& knobs) {
    return gate_faults(context, tuned_as(op, timed.shapes, knobs), *this, timed, activations);
  };
  if (const Diagnostics faults = faults_with({}); !faults.empty()) throw CheckError(faults);

  const auto start = std::chrono::steady_clock::now();
  KnobSearch search(context, op, timed);
  const report::CaseProfile before = search.defaults();
  report::TunedShape result{timed.name, timed.shapes, before.estimate_us, before.estimate_us,
                            before.floor.us()};
  const auto stored = op.tuning.find(key_for(timed.shapes));
  const std::vector<TimedSetting> settings = search.search(
      space, stored == op.tuning.end() || space.empty() ? project::Knobs{} : stored->second, result.effort);
  result.effort.seconds = Seconds(std::chrono::steady_clock::now() - start).count();

  for (const auto& [knobs, profile] : settings) {
    if (profile.estimate_us * kLeastSpeedUp > before.estimate_us) break;
    if (const Diagnostics faults = faults_with(knobs); !faults.empty()) {
      result.rejected.emplace_back(
          knobs, sformat("{}, {}", faults.front().rule, opsmith::split(faults.front().what, '\n').front()));
      continue;
    }
    result.knobs = knobs;
    result.after_us = profile.estimate_us;
    result.why = changes_between(before, profile);
    break;
  }
  return result;
}

}  // namespace opsmith::ascend
