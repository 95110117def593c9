#include "flow/offload/tuning_step.h"

#include <algorithm>

#include "base/hash.h"
#include "base/installation.h"
#include "base/text.h"
#include "flow/performance/tune.h"
#include "target/targets.h"

namespace opsmith::flow {
namespace {

/// A search that has ended in this state would find nothing more.
std::string tuning_state(const Context& context, const OffloadJob& job) {
  const Target& target = target_of(context);
  std::string state = target.device(context) + project::to_yaml(job.op->tuning);
  for (const auto& [name, text] : target.sources(*job.op)) state += fingerprint({name, text});
  for (const std::vector<Shape>& shapes : std::set(job.shapes.begin(), job.shapes.end())) {
    for (const Shape& shape : shapes) state += to_text(shape);
  }
  return fingerprint({state, installation::build_id()});
}

}  // namespace

void estimate_job(const Context& context, OffloadJob& job) {
  const report::Profile profile =
      target_of(context).estimate(context, *job.op, cases_at(*job.op, job.shapes), {.is_as_deployed = true});
  for (const report::CaseProfile& each : profile.cases) {
    const auto instances = static_cast<double>(std::ranges::count(job.shapes, each.input_shapes));
    job.estimate_us += instances * (each.estimate_us - profile.launch_us);
    job.floor_us += instances * each.floor.us();
  }
}

bool tune_if_worthwhile(const Context& context, OffloadJob& job, double model_us) {
  constexpr double kNearFloor = 1.25;
  constexpr double kLeastShare = 0.01;
  if (!target_of(context).facts.features.contains(Feature::Tuning) ||
      job.estimate_us <= kNearFloor * job.floor_us || job.estimate_us < kLeastShare * model_us)
    return false;
  if (context.cache().find("tuned", tuning_state(context, job))) return false;
  const bool has_changed = !tune(context, *job.op, {.shapes = job.shapes}).changed_file.empty();
  context.cache().get("tuned", tuning_state(context, job),
                      [](const fs::path& entry) { write_file(entry / "done", ""); });
  return has_changed;
}

}  // namespace opsmith::flow
