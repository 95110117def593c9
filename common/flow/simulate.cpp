#include "flow/simulate.h"

#include <algorithm>

#include "aie/build/source_lines.h"
#include "base/installation.h"
#include "base/text.h"
#include "graph/io.h"
#include "graph/run.h"
#include "runtime/worker.h"

namespace opsmith::flow {
namespace {

runtime::Job empty_job(const SimSettings& settings, aie::Flavor flavor) {
  runtime::Job job{.options = settings.options, .threads = settings.threads};
  job.options.memcheck = flavor == aie::Flavor::Memcheck;
  job.options.call_seconds = settings.time_limit.count();
  return job;
}

std::vector<TrialResult> run_and_place(const runtime::Job& job, const Build& build, const fs::path& work) {
  std::vector<TrialResult> results;
  for (runtime::RunResult& run : runtime::run_job(job, work)) {
    TrialResult& result = results.emplace_back(std::move(run.outputs));
    result.counts = std::move(run.counts);
    for (const auto& [type, diagnostics] : run.diagnostics) {
      merge_into(
          result.diagnostics,
          type.empty() ? diagnostics : aie::placed_in(build.operators.at(type).parent_path(), diagnostics));
    }
  }
  return results;
}

/// Checks the names that the user asked for, and clears away the last run's dumps.
void prepare_dump(const Context& context, const runtime::Programs& programs) {
  std::vector<std::string> names{"all"};
  for (const auto& [type, instances] : programs) {
    for (const aie::Program& program : instances) {
      for (const aie::Buffer& buffer : program.plan.buffers) names.push_back(to_identifier(buffer.name));
    }
  }
  std::ranges::sort(names);
  names.erase(std::ranges::unique(names).begin(), names.end());
  for (const std::string& name : context.sim.options.dump) {
    if (std::ranges::binary_search(names, to_identifier(name))) continue;
    throw InputError({.rule = "USE001",
                      .where = "--dump",
                      .what = sformat("no plan has a buffer {}", quote(name)),
                      .fix = sformat("choose from: {}", join(names))});
  }
  fs::remove_all(context.sim.options.dump_folder);
  context.progress(sformat("Dumping buffers to {}", display_path(context.sim.options.dump_folder)));
}

/// Writes the catalog and the models into `folder`.
runtime::Job stage_job(const Context& context, const Build& build, aie::Flavor flavor,
                       std::vector<Trial> trials, const fs::path& folder) {
  runtime::Job job = empty_job(context.sim, flavor);
  job.library = installation::library(runtime::kLibraryName);
  job.catalog = folder / "lib";
  runtime::write_catalog(job.catalog, programs_of(build, flavor));
  for (Trial& trial : trials) {
    const fs::path model = folder / sformat("model{}.onnx", trial.model);
    if (!fs::exists(model)) graph::save_model(build.models[trial.model].model, model);
    job.runs.push_back({model, std::move(trial.inputs), trial.taps});
  }
  return job;
}

void leave_job_for_debugger(const Context& context, const Build& build, const std::vector<Trial>& trials) {
  const fs::path folder = context.workspace.build_folder() / "debug";
  fs::remove_all(folder);
  runtime::Job job = stage_job(context, build, aie::Flavor::Debug, trials, folder);
  job.threads = 1;
  job.options.call_seconds = 0;
  runtime::write_job(job, folder);
  std::string script = "set breakpoint pending on\nset print thread-events off\n";
  for (const auto& [type, yaml] : build.operators)
    script += sformat("directory {}\n", quote(yaml.parent_path().string()));
  script += sformat("directory {}\nfile {}\nset args {}\n", quote(installation::share("oplib").string()),
                    quote(installation::library("opsmith-worker").string()), quote(folder.string()));
  write_file(folder / "gdbinit", script);
  context.progress(sformat("To repeat this run in a debugger: gdb -x {}", display_path(folder / "gdbinit")));
}

}  // namespace

runtime::Programs programs_of(const Build& build, aie::Flavor flavor) {
  runtime::Programs programs;
  for (const BuiltModel& model : build.models) {
    for (const BuiltNode& built : model.nodes) {
      if (built.programs.contains(flavor))
        programs[graph::qualified_type(built.node.node)].push_back(built.programs.at(flavor));
    }
  }
  return programs;
}

std::vector<TrialResult> simulate(const Context& context, const Build& build, aie::Flavor flavor,
                                  std::vector<Trial> trials) {
  if (trials.empty()) return {};
  if (!context.sim.options.dump.empty()) prepare_dump(context, programs_of(build, flavor));
  if (flavor == aie::Flavor::Debug) leave_job_for_debugger(context, build, trials);
  const TempFolder work = context.cache().scratch();
  return run_and_place(stage_job(context, build, flavor, std::move(trials), work.path()), build, work.path());
}

TrialResult simulate_release(const Context& context, const Build& build, const fs::path& folder,
                             Trial trial) {
  runtime::Job job = empty_job(context.sim, aie::Flavor::Fast);
  job.catalog = folder / "lib";
  job.library = job.catalog / runtime::kLibraryName;
  job.runs.push_back({folder / "model.onnx", std::move(trial.inputs), trial.taps});
  const TempFolder work = context.cache().scratch();
  return std::move(run_and_place(job, build, work.path()).front());
}

TensorMap evaluate(const Context& context, const graph::Model& model, const OperatorFiles& operators,
                   const aie::Device& device, const TensorMap& inputs, const std::vector<std::string>& taps) {
  const Build build = build_models(context, {model}, operators, device, {aie::Flavor::Fast});
  const BuiltModel& built = build.models.front();
  if (built.nodes.empty()) return graph::run(model, inputs, {.threads = context.sim.threads}, taps);
  if (has_errors(built.diagnostics)) throw CheckError(built.diagnostics);
  TrialResult result = std::move(simulate(context, build, aie::Flavor::Fast, {{0, inputs, taps}}).front());
  if (!result.tensors) throw CheckError(result.diagnostics);
  return *std::move(result.tensors);
}

}  // namespace opsmith::flow
