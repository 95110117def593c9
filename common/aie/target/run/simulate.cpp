#include "aie/target/run/simulate.h"

#include <algorithm>

#include "aie/build/source_lines.h"
#include "base/installation.h"
#include "base/text.h"
#include "graph/io/io.h"
#include "graph/run.h"
#include "graph/spec/references.h"
#include "runtime/worker.h"
#include "target/own_output.h"

namespace opsmith::aie {
namespace {

runtime::Job empty_job(const Context& context, Flavor flavor) {
  runtime::Job job{.options = sim_options(context), .threads = context.sim.threads};
  job.options.memcheck = flavor == Flavor::Memcheck;
  job.options.call_seconds = context.sim.time_limit.count();
  return job;
}

OwnOutput debug_output(const Context& context, std::vector<fs::path> inputs = {}) {
  return {.path = context.workspace.build_folder() / "debug",
          .inputs = std::move(inputs),
          .products = {"run[0-9]*/*"}};
}

std::vector<TrialResult> run_and_place(const Context& context, runtime::Job job, const Build& build,
                                       const fs::path& work) {
  const fs::path dump_folder = job.options.dump_folder;
  std::optional<TempFolder> dumps;
  if (!job.options.dump.empty()) job.options.dump_folder = dumps.emplace(dump_folder.parent_path()).path();
  std::vector<TrialResult> results;
  for (runtime::RunResult& run : runtime::run_job(job, work)) {
    TrialResult& result = results.emplace_back();
    result.tensors = std::move(run.outputs);
    result.printed = run.printed;
    result.counts = std::move(run.counts);
    for (const auto& [type, diagnostics] : run.diagnostics) {
      merge_into(result.diagnostics,
                 type.empty()
                     ? diagnostics
                     : blamed_on(type, placed_in(build.operators.at(type).parent_path(), diagnostics)));
    }
  }
  if (dumps) publish_folder(context, {dump_folder}, *dumps);
  return results;
}

/// Checks the names that the user asked for.
void prepare_dump(const Context& context, const runtime::Programs& programs) {
  std::vector<std::string> names{"all"};
  for (const auto& [type, instances] : programs) {
    for (const Program& program : instances) {
      for (const Buffer& buffer : program.plan.buffers) names.push_back(to_identifier(buffer.name));
    }
  }
  std::ranges::sort(names);
  names.erase(std::ranges::unique(names).begin(), names.end());
  for (const std::string& name : context.sim.dump) {
    if (std::ranges::binary_search(names, to_identifier(name))) continue;
    throw InputError({.rule = "USE001",
                      .where = "--dump",
                      .what = sformat("no plan has a buffer {}", quote(name)),
                      .fix = sformat("choose from: {}", join(names))});
  }
  context.progress(sformat("Dumping buffers to {}", display_path(sim_options(context).dump_folder)));
}

/// Writes the catalog and the models into `folder`.
runtime::Job stage_job(const Context& context, const Build& build, Flavor flavor, std::vector<Trial> trials,
                       const fs::path& folder) {
  runtime::Job job = empty_job(context, flavor);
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
  const OwnOutput output = debug_output(context);
  const fs::path& folder = output.path;
  TempFolder staging(folder.parent_path());
  runtime::Job job = stage_job(context, build, Flavor::Debug, trials, staging.path());
  job.catalog = folder / job.catalog.filename();
  for (runtime::ModelRun& run : job.runs) run.model = folder / run.model.filename();
  job.threads = 1;
  job.options.call_seconds = 0;
  runtime::write_job(job, staging.path());
  std::string script = "set breakpoint pending on\nset print thread-events off\n";
  for (const auto& [type, yaml] : build.operators)
    script += sformat("directory {}\n", quote(yaml.parent_path().string()));
  script += sformat("directory {}\nfile {}\nset args {}\n", quote(installation::share("oplib").string()),
                    quote(installation::library("opsmith-worker").string()), quote(folder.string()));
  write_file(staging / "gdbinit", script);
  publish_folder(context, output, staging);
  context.progress(sformat("To repeat this run in a debugger: gdb -x {}", display_path(folder / "gdbinit")));
}

}  // namespace

SimOptions sim_options(const Context& context) {
  const SimSettings& settings = context.sim;
  SimOptions options{.rounding = settings.rounding,
                     .saturation = settings.saturation,
                     .dump = settings.dump,
                     .dump_folder = context.workspace.build_folder() / "dump"};
  if (settings.print_core) options.print_core = {settings.print_core->first, settings.print_core->second};
  return options;
}

void require_room_to_debug(const Context& context, const std::vector<fs::path>& inputs) {
  if (!context.sim.dump.empty()) require_own_output(context, {sim_options(context).dump_folder, inputs});
  if (context.sim.debug) require_own_output(context, debug_output(context, inputs));
}

runtime::Programs programs_of(const Build& build, Flavor flavor) {
  runtime::Programs programs;
  for (const BuiltModel& model : build.models) {
    for (const BuiltNode& built : model.nodes) {
      if (built.programs.contains(flavor))
        programs[graph::qualified_type(built.node.node)].push_back(built.programs.at(flavor));
    }
  }
  return programs;
}

std::vector<TrialResult> simulate(const Context& context, const Build& build, Flavor flavor,
                                  std::vector<Trial> trials) {
  if (trials.empty()) return {};
  if (!context.sim.dump.empty()) prepare_dump(context, programs_of(build, flavor));
  if (flavor == Flavor::Debug) leave_job_for_debugger(context, build, trials);
  const TempFolder work = context.cache().scratch();
  try {
    return run_and_place(context, stage_job(context, build, flavor, std::move(trials), work.path()), build,
                         work.path());
  } catch (const InputError&) {
    // The worker knows only a copy of the model, and nothing of references.
    for (const BuiltModel& built : build.models) graph::require_known_nodes(built.model);
    throw;
  }
}

TrialResult simulate_release(const Context& context, const Build& build, const fs::path& folder,
                             const fs::path& model, Trial trial) {
  runtime::Job job = empty_job(context, Flavor::Fast);
  job.catalog = folder / "lib";
  job.library = job.catalog / runtime::kLibraryName;
  job.runs.push_back({model, std::move(trial.inputs), trial.taps});
  const TempFolder work = context.cache().scratch();
  return std::move(run_and_place(context, std::move(job), build, work.path()).front());
}

TensorMap evaluate(const Context& context, const graph::Model& model, const OperatorFiles& operators,
                   const Device& device, const TensorMap& inputs, const std::vector<std::string>& taps) {
  const Build build = build_models(context, {model}, operators, device, {Flavor::Fast});
  const BuiltModel& built = build.models.front();
  if (built.nodes.empty()) return graph::run(model, inputs, {.threads = context.sim.threads}, taps);
  if (has_errors(built.diagnostics)) throw CheckError(built.diagnostics);
  TrialResult result = std::move(simulate(context, build, Flavor::Fast, {{0, inputs, taps}}).front());
  if (!result.tensors) throw CheckError(result.diagnostics);
  return *std::move(result.tensors);
}

}  // namespace opsmith::aie
