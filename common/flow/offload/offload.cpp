#include "flow/offload/offload.h"

#include <algorithm>
#include <mutex>
#include <numeric>

#include "base/json.h"
#include "base/parallel.h"
#include "base/text.h"
#include "base/write_failure.h"
#include "flow/author/checks.h"
#include "flow/author/spec_advice.h"
#include "flow/author/stale_kernel.h"
#include "flow/offload/left_on_cpu.h"
#include "flow/offload/offload_jobs.h"
#include "flow/offload/packed_weights.h"
#include "flow/offload/rewrite.h"
#include "flow/offload/tuning_step.h"
#include "flow/release/release_file.h"
#include "flow/release/stitch_steps.h"
#include "flow/verify/validate.h"
#include "graph/runtime_limits.h"
#include "graph/spec/references.h"
#include "target/targets.h"

namespace opsmith::flow {
namespace {

using report::Phase;
using PhaseStatus = report::PhaseResult::Status;

/// On stock ONNX Runtime. If not, the model as it was is nothing that one could deploy.
bool runs_as_it_was(const OpenModel& opened) {
  std::vector<graph::NodeIndex> nodes(opened.original.nodes().size());
  std::iota(nodes.begin(), nodes.end(), 0);
  return opened.references.empty() && graph::without_cpu_kernel(opened.original, nodes).empty();
}

class Offloader {
 public:
  Offloader(const Context& context, const OpenModel& opened, const OffloadRequest& request)
      : context_(context),
        on_runner_(without_progress(for_model(context, opened))),
        quiet_(on_simulator(on_runner_)),
        opened_(opened),
        request_(request) {}

  report::Offload run() try {
    result_ = {.model = opened_.folder.name, .device = target_of(quiet_).device(quiet_)};
    while (!try_jobs()) take_failures_apart();
    if (result_.is_released()) result_.placement = result_.release->placement.value_or(report::Placement{});
    write_report();
    return result_;
  } catch (const InputError&) {
    if (!result_.is_released()) remove_new_operators();
    throw;
  }

 private:
  /// False as soon as an operator has ended whose nodes can be tried apart.
  bool try_jobs() {
    timed(Phase::Extract, [&] { return extract(); });
    for_each_job(Phase::Generate, &Offloader::generate_operator);
    for_each_job(Phase::Compile, &Offloader::compile_operator);
    if (can_take_apart()) return false;
    for_each_job(Phase::Simulate, &Offloader::simulate_operator);
    for_each_job(Phase::Optimise, &Offloader::tune_operator);
    if (!living_jobs().empty()) timed(Phase::Stitch, [&] { return stitch(); });
    if (can_take_apart()) return false;
    if (jobs_.empty() || !living_jobs().empty())
      timed(Phase::Verify, [&] { return release_without_culprits(); });
    return !can_take_apart();
  }

  [[nodiscard]] bool can_take_apart() const {
    return std::ranges::any_of(jobs_,
                               [](const OffloadJob& job) { return !job.is_alive() && !job.joined.empty(); });
  }

  void take_failures_apart() {
    note_new_operators();
    for (const OffloadJob& job : jobs_) {
      if (job.is_alive() || job.joined.empty()) continue;
      alone_.insert(job.joined.begin(), job.joined.end());
      notes_.push_back({.rule = "OFF004",
                        .severity = Severity::Note,
                        .where = job.entry.name,
                        .what = sformat("its nodes are not made one operator: {}",
                                        job.summary.reason.substr(0, job.summary.reason.rfind(" ["))),
                        .fix = "none is needed, as those that the NPU lacks are tried one by one"});
      if (created_.erase(job.entry.name) > 0) remove_operator(job.entry.name);
    }
    steps_.clear();
    result_.release.reset();
  }

  void remove_operator(const std::string& name) const {
    std::error_code ignored;
    for (const fs::path& folder :
         {context_.workspace.op_folder(name), context_.workspace.op_build_folder(name)}) {
      fs::remove_all(folder, ignored);
      // Only if that leaves it empty.
      if (!fs::is_symlink(folder.parent_path())) fs::remove(folder.parent_path(), ignored);
    }
  }

  void note_new_operators() {
    for (const OffloadJob& job : jobs_) {
      if (job.is_created) created_.insert(job.entry.name);
    }
  }

  void remove_new_operators() {
    note_new_operators();
    for (const std::string& name : created_) remove_operator(name);
  }

  [[nodiscard]] std::vector<OffloadJob*> living_jobs() {
    std::vector<OffloadJob*> living;
    for (OffloadJob& job : jobs_) {
      if (job.is_alive()) living.push_back(&job);
    }
    return living;
  }

  [[nodiscard]] std::vector<project::ReleaseOperator> living_entries() {
    std::vector<project::ReleaseOperator> entries;
    for (const OffloadJob* job : living_jobs()) entries.push_back(job->entry);
    return entries;
  }

  /// `work` returns what happened.
  void timed(Phase phase, const std::function<std::string()>& work) {
    const auto start = std::chrono::steady_clock::now();
    const std::string detail = work();
    result_[phase] = {PhaseStatus::Done, detail, Seconds(std::chrono::steady_clock::now() - start).count()};
  }

  void for_each_job(Phase phase, Diagnostics (Offloader::*step)(OffloadJob&) const) {
    const std::vector<OffloadJob*> jobs = living_jobs();
    // The generator's refusals are known since extract.
    const auto refused =
        std::ranges::count(jobs_, phase, [](const OffloadJob& job) { return job.summary.failed_in; });
    if (jobs.empty()) {
      if (refused > 0) result_[phase].detail = sformat("0 of {}", counted(refused, "operator"));
      return;
    }
    std::mutex mutex;
    std::size_t done = 0;
    const auto work = [&](std::size_t index) {
      try {
        jobs[index]->note(phase, (this->*step)(*jobs[index]));
      } catch (const Error& error) {
        // A release without this operator would replace one that has it.
        if (has_write_error(error.diagnostics())) throw;
        jobs[index]->note(phase, error.diagnostics());
      }
      const std::scoped_lock lock(mutex);
      request_.advance(phase, ++done, jobs.size());
    };
    timed(phase, [&] {
      request_.advance(phase, 0, jobs.size());
      for_each_in_parallel(jobs.size(), context_.sim.threads, work);
      return sformat("{} of {}", living_jobs().size(), counted(jobs.size() + refused, "operator"));
    });
  }

  std::string extract() {
    request_.advance(Phase::Extract, 0, 1);
    OffloadJobs chosen = choose_jobs(context_, opened_, request_, alone_);
    jobs_ = std::move(chosen.jobs);
    for (OffloadJob& job : jobs_) job.summary.reused &= !created_.contains(job.entry.name);
    model_us_ = chosen.model_us;
    result_.placement = chosen.placement;
    result_.diagnostics = chosen.diagnostics;
    merge_into(result_.diagnostics, opened_.warnings);
    // All that would refuse the release is tried now, while nothing has been written.
    if (jobs_.empty() || !living_jobs().empty()) {
      require_releasable(context_, opened_, request_.release);
      require_one_operator_per_node(opened_, living_entries());
      static_cast<void>(release_file_for(context_, opened_, opened_.folder, living_entries()));
    }
    for (const OffloadJob* job : living_jobs()) {
      require_room_to_compile(context_, target_of(context_), job->entry.name);
      if (!job->blueprint) static_cast<void>(require_current_kernel(*job->op, target_of(context_)));
    }
    request_.advance(Phase::Extract, 1, 1);
    return counted(jobs_.size(), "operator");
  }

  Diagnostics generate_operator(OffloadJob& job) const {
    for (const graph::Match& match : instances_in(opened_.model, *job.op, job.entry)) {
      job.shapes.push_back(input_shapes_of(match));
      if (job.blueprint) add_production_case(*job.blueprint, match.input_types);
    }
    if (!job.blueprint) return {};
    create_operator(context_, *job.blueprint);
    job.is_created = true;
    // What is proved is the folder, as it is stored.
    job.op = load_operator(context_, job.entry.name);
    return coarse_grid_warnings(*job.blueprint);
  }

  Diagnostics compile_operator(OffloadJob& job) const {
    Diagnostics found = compile(quiet_, *job.op).diagnostics;
    if (has_errors(found) || (!job.apart_us && !request_.tunes)) return found;
    estimate_job(quiet_, job);
    if (job.apart_us && job.estimate_us >= *job.apart_us) {
      found.push_back(
          {.rule = "OFF004",
           .where = job.entry.name,
           .what = sformat("it takes an estimated {}, and its nodes apart {}",
                           report::time_text(job.estimate_us), report::time_text(*job.apart_us))});
    }
    return found;
  }

  /// The model's own activations come later, from the stitched model.
  Diagnostics simulate_operator(OffloadJob& job) const {
    return validate_and_report(quiet_, *job.op, {.with_models = false}).diagnostics;
  }

  Diagnostics tune_operator(OffloadJob& job) const {
    if (!request_.tunes || !tune_if_worthwhile(quiet_, job, model_us_)) return {};
    // New knobs outdate the operator's bundle and reports.
    const Diagnostics found = compile(quiet_, *job.op).diagnostics;
    return has_errors(found) ? found : simulate_operator(job);
  }

  /// Gives each living job a step. False if one of them has ended instead: it may leave nodes to the others.
  bool try_to_stitch() {
    const std::vector<OffloadJob*> jobs = living_jobs();
    const std::vector<project::ReleaseOperator> entries = living_entries();
    steps_.clear();
    for (std::size_t index = 0; index < jobs.size(); ++index) {
      try {
        steps_.push_back(stitch_step(quiet_, steps_.empty() ? opened_.model : steps_.back().after,
                                     *jobs[index]->op, std::span(entries).subspan(index),
                                     renames_instances(opened_, request_.release)));
        jobs[index]->summary.instances = steps_.back().matches.size();
      } catch (const InputError& error) {
        jobs[index]->note(Phase::Stitch, error.diagnostics());
        return false;
      }
    }
    return true;
  }

  void stitch_living_jobs() {
    while (!try_to_stitch()) {
    }
  }

  std::string stitch() {
    request_.advance(Phase::Stitch, 0, 1);
    stitch_living_jobs();
    request_.advance(Phase::Stitch, 1, 1);
    std::size_t instances = 0;
    for (const StitchStep& step : steps_) instances += step.matches.size();
    return counted(instances, "instance");
  }

  /// A release is all or nothing, so it is tried again without each operator that it blames.
  std::string release_without_culprits() {
    Evidence evidence;
    std::size_t attempts = 0;
    while (jobs_.empty() || !steps_.empty()) {
      request_.advance(Phase::Verify, attempts, attempts + 1);
      ++attempts;
      result_.release = release(on_runner_, opened_, steps_, request_.release, evidence);
      const std::vector<OffloadJob*> tried = living_jobs();
      for (const Diagnostic& diagnostic : result_.release->diagnostics) pass_to_its_job(diagnostic, tried);
      if (living_jobs() == tried || can_take_apart()) break;
      stitch_living_jobs();
    }
    request_.advance(Phase::Verify, attempts, attempts);
    if (result_.is_released()) record_in_release_file(context_, opened_, living_entries());
    return sformat("{} after {}", result_.is_released() ? "matches the original" : "no match",
                   counted(attempts, "attempt"));
  }

  /// `tried` has a job for each step.
  void pass_to_its_job(const Diagnostic& diagnostic, const std::vector<OffloadJob*>& tried) {
    for (std::size_t index = 0; index < steps_.size(); ++index) {
      const StitchStep& step = steps_[index];
      if (diagnostic.culprit == step.op.type() || std::ranges::count(step.types, diagnostic.culprit) > 0)
        return tried.at(index)->note(Phase::Verify, {diagnostic});
    }
    merge_into(result_.diagnostics, {diagnostic});
  }

  void note_if_slower() {
    if (!result_.is_released() || !result_.release->estimate) return;
    const report::ModelEstimate& estimate = *result_.release->estimate;
    if (estimate.after.us() <= 1.01 * estimate.before.us() || !runs_as_it_was(opened_)) return;
    result_.diagnostics.push_back(
        {.rule = "OFF005",
         .severity = Severity::Note,
         .where = opened_.model.origin(),
         .what = "the release is slower than the model as it was: " + describe(estimate),
         .fix = "unless the time matters less than the accuracy or a free CPU, deploy the model as it was"});
  }

  void write_report() {
    request_.advance(Phase::Report, 0, 1);
    for (const OffloadJob& job : jobs_) {
      result_.operators.push_back(job.summary);
      merge_into(result_.diagnostics, job.diagnostics);
      if (job.summary.failed_in) result_[*job.summary.failed_in].status = PhaseStatus::Failed;
    }
    if (result_.release && !result_.is_released()) result_[Phase::Verify].status = PhaseStatus::Failed;
    if (request_.selections.empty())
      merge_into(result_.diagnostics,
                 explain_left(opened_.model, result_.placement, !result_.ok(), request_.takes_all));
    merge_into(result_.diagnostics, notes_);
    note_if_slower();
    const fs::path folder = context_.workspace.build_folder() / "offload" / result_.model;
    result_.report_file = folder / "report.md";
    result_[Phase::Report] = {PhaseStatus::Done, display_path(result_.report_file)};

    report::Document document = to_document(result_);
    if (!result_.diagnostics.empty())
      report::append(document,
                     {report::Heading{"Issues", 2}, report::Verbatim{to_text(result_.diagnostics)}});
    write_files(folder,
                {{"report.md", to_markdown(document)}, {"report.json", json_text(nlohmann::json(result_))}});
    request_.advance(Phase::Report, 1, 1);
  }

  const Context& context_;
  /// The phases tell the progress. Operators are proved on the model's own device.
  Context on_runner_;
  Context quiet_;
  const OpenModel& opened_;
  const OffloadRequest& request_;
  std::vector<OffloadJob> jobs_;
  std::vector<StitchStep> steps_;
  double model_us_ = 0;
  /// From earlier tries: the nodes that failed together, what became of those, and the operators made.
  std::set<graph::NodeIndex> alone_;
  Diagnostics notes_;
  std::set<std::string> created_;
  report::Offload result_;
};

}  // namespace

report::Offload offload(const Context& context, const OpenModel& opened, OffloadRequest request) {
  require_feature(context, target_of(context), Feature::Placement, "offload");
  request.fuse |= target_of(context).facts.always_fuses && request.selections.empty();
  graph::require_known_nodes(opened.model);
  graph::require_fixed_dimensions(opened.model);
  if (request.domain) project::check_domain(*request.domain);
  const Context own = on_target(context, target_of(context));
  // A selection names nodes of the model as it is.
  if (!request.selections.empty())
    return Offloader(own, rewritten(own, opened, /*adds_rewrites=*/false), request).run();
  return Offloader(own, with_unlisted_weights_packed(own, rewritten(own, opened), request.takes_all), request)
      .run();
}

}  // namespace opsmith::flow
