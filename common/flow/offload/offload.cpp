#include "flow/offload/offload.h"

#include <algorithm>
#include <mutex>

#include "base/json.h"
#include "base/parallel.h"
#include "base/text.h"
#include "base/write_failure.h"
#include "aie/target/compile.h"
#include "flow/offload/offload_jobs.h"
#include "aie/target/operator_nodes.h"
#include "aie/target/run/runner.h"
#include "flow/author/spec_advice.h"
#include "flow/author/stale_kernel.h"
#include "flow/release/stitch_steps.h"
#include "flow/performance/tune.h"
#include "flow/verify/validate.h"
#include "target/targets.h"
#include "flow/workspace_files.h"

namespace opsmith::flow {
namespace {

using report::Phase;
using PhaseStatus = report::PhaseResult::Status;

/// Whether the diagnostic's place is in the operator's folder.
bool blames(const Diagnostic& diagnostic, const fs::path& folder) {
  return (diagnostic.where + '/').starts_with(display_path(folder) + '/');
}

class Offloader {
 public:
  Offloader(const Context& context, const OpenModel& opened, const OffloadRequest& request)
      : context_(context), quiet_(on_simulator(context)), opened_(opened), request_(request) {
    // The phases tell the progress. Operators are proved on the model's own target.
    quiet_.progress = [](const std::string& /*step*/) {};
    if (!opened.target.config.path.empty()) quiet_.vitis_config = opened.target.config.path;
  }

  report::Offload run() {
    result_ = {.model = opened_.folder.name, .device = describe(opened_.target.device)};
    timed(Phase::Extract, [&] { return extract(); });
    for_each_job(Phase::Generate, &Offloader::generate_operator);
    for_each_job(Phase::Compile, &Offloader::compile_operator);
    for_each_job(Phase::Simulate, &Offloader::simulate_operator);
    for_each_job(Phase::Optimise, &Offloader::tune_operator);
    if (!living_jobs().empty()) timed(Phase::Stitch, [&] { return stitch(); });
    if (!living_jobs().empty()) timed(Phase::Verify, [&] { return release_without_culprits(); });
    write_report();
    return result_;
  }

 private:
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
    OffloadJobs chosen = choose_jobs(context_, opened_, request_);
    jobs_ = std::move(chosen.jobs);
    result_.left = chosen.left;
    result_.diagnostics = chosen.diagnostics;
    // All that would refuse the release is tried now, while nothing has been written.
    if (!living_jobs().empty()) {
      require_releasable(context_, opened_, request_.release);
      static_cast<void>(project::recorded_release(opened_.folder, context_.dims, living_entries()));
    }
    for (const OffloadJob* job : living_jobs()) {
      require_own_output(context_, bundle_output(context_, job->entry.name, Vendor::Aie));
      if (!job->blueprint)
        static_cast<void>(require_current_kernel(load_operator(context_, job->entry.name), Vendor::Aie));
    }
    request_.advance(Phase::Extract, 1, 1);
    return counted(jobs_.size(), "operator");
  }

  Diagnostics generate_operator(OffloadJob& job) const {
    if (!job.blueprint) return {};
    Blueprint& blueprint = *job.blueprint;
    const Operator op{blueprint.name, context_.workspace.op_folder(blueprint.name), blueprint.config,
                      blueprint.spec};
    for (const graph::Match& match : instances_in(opened_.model, op, job.entry))
      add_production_case(blueprint, match.input_types);
    create_operator(context_, blueprint);
    return coarse_grid_warnings(blueprint);
  }

  Diagnostics compile_operator(OffloadJob& job) const { return compile(quiet_, job.entry.name).diagnostics; }

  /// The model's own activations come later, from the stitched model.
  Diagnostics simulate_operator(OffloadJob& job) const {
    return validate_and_report(quiet_, job.entry.name, {.with_models = false}).diagnostics;
  }

  Diagnostics tune_operator(OffloadJob& job) const {
    TuneOptions options;
    for (const graph::Match& match :
         instances_in(opened_.model, load_operator(quiet_, job.entry.name), job.entry))
      options.shapes.push_back(input_shapes_of(match));
    if (tune(quiet_, job.entry.name, options).changed_file.empty()) return {};
    // New knobs outdate the operator's bundle and reports.
    const Diagnostics found = compile_operator(job);
    return has_errors(found) ? found : simulate_operator(job);
  }

  std::string stitch() {
    const std::vector<OffloadJob*> jobs = living_jobs();
    const std::vector<project::ReleaseOperator> entries = living_entries();
    graph::Model model = opened_.model;
    std::size_t instances = 0;
    for (std::size_t index = 0; index < jobs.size(); ++index) {
      request_.advance(Phase::Stitch, index, jobs.size());
      try {
        const StitchStep step =
            stitch_step(quiet_, model, opened_.target.device, std::span(entries).subspan(index));
        instances += jobs[index]->summary.instances = step.matches.size();
        model = step.after;
      } catch (const InputError& error) {
        jobs[index]->note(Phase::Stitch, error.diagnostics());
      }
    }
    request_.advance(Phase::Stitch, jobs.size(), jobs.size());
    return counted(instances, "instance");
  }

  /// A release is all or nothing, so it is tried again without each operator that it blames.
  std::string release_without_culprits() {
    Evidence evidence;
    std::size_t attempts = 0;
    for (std::size_t tried = 0; !living_jobs().empty() && tried != living_jobs().size();) {
      request_.advance(Phase::Verify, attempts, attempts + 1);
      ++attempts;
      tried = living_jobs().size();
      ReleaseOptions options = request_.release;
      options.evidence = &evidence;
      options.operators = living_entries();
      Context on_runner = quiet_;
      on_runner.runner = context_.runner;
      result_.release = release(on_runner, opened_, options);
      for (const Diagnostic& diagnostic : result_.release->diagnostics) pass_to_its_job(diagnostic);
    }
    request_.advance(Phase::Verify, attempts, attempts);
    if (result_.is_released()) record_in_release_file();
    return sformat("{} after {}", result_.is_released() ? "matches the original" : "no match",
                   counted(attempts, "attempt"));
  }

  void pass_to_its_job(const Diagnostic& diagnostic) {
    for (OffloadJob& job : jobs_) {
      if (blames(diagnostic, context_.workspace.op_folder(job.entry.name)))
        return job.note(Phase::Verify, {diagnostic});
    }
    merge_into(result_.diagnostics, {diagnostic});
  }

  /// So that `release` makes the same release again.
  void record_in_release_file() {
    const FileLock lock = lock_workspace(context_.workspace);
    const project::ModelFolder folder =
        fs::exists(opened_.folder.release_file())
            ? project::resolve_model(context_.workspace, opened_.folder.folder)
            : opened_.folder;
    write_file(folder.release_file(), project::recorded_release(folder, context_.dims, living_entries()));
  }

  void write_report() {
    request_.advance(Phase::Report, 0, 1);
    for (const OffloadJob& job : jobs_) {
      result_.operators.push_back(job.summary);
      merge_into(result_.diagnostics, job.diagnostics);
      if (job.summary.failed_in) result_[*job.summary.failed_in].status = PhaseStatus::Failed;
    }
    if (result_.release && !result_.is_released()) result_[Phase::Verify].status = PhaseStatus::Failed;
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
  Context quiet_;
  const OpenModel& opened_;
  const OffloadRequest& request_;
  std::vector<OffloadJob> jobs_;
  report::Offload result_;
};

}  // namespace

report::Offload offload(const Context& context, const OpenModel& opened, const OffloadRequest& request) {
  require_aie(context, "offload");
  graph::require_fixed_dimensions(opened.model);
  if (request.domain) project::check_domain(*request.domain);
  return Offloader(context, opened, request).run();
}

}  // namespace opsmith::flow
