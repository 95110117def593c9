#include "aie/target/run/vitis_job.h"

#include <algorithm>
#include <cstdlib>
#include <numeric>

#include "aie/target/estimate/measured.h"
#include "aie/target/hardware.h"
#include "aie/vitis/evidence.h"
#include "aie/vitis/log.h"
#include "aie/vitis/timers.h"
#include "base/installation.h"
#include "base/npy.h"
#include "base/parallel.h"
#include "base/paths.h"
#include "base/text.h"
#include "graph/io/io.h"
#include "graph/op_traits.h"
#include "graph/run.h"

namespace opsmith::aie {
namespace {

/// Make puts opsmith's own environment first, where its Python would hide the user's.
std::string user_search_path() {
  const char* path = std::getenv("PATH");
  std::vector<std::string> folders = split(path != nullptr ? path : "/usr/bin:/bin", ':');
  std::ranges::stable_partition(folders, [](const std::string& folder) {
    std::error_code missing;
    return !fs::equivalent(folder, installation::tool(""), missing);
  });
  return join(folders, ":");
}

bool is_on_board(const Context& context) {
  return context.runner.kind == report::Runner::Board;
}

/// The user's config, with the settings that custom operators need.
std::string vendor_config(const Context& context, const Build& build) {
  Hardware hardware = load_hardware(context);
  if (build.operators.empty()) return hardware.config.text;
  hardware.config.custom_ops.clear();
  return project::wire(hardware.config, {}).text;
}

vitis::Project vendor_project(const Context& context, const Build& build, const VendorJob& job) {
  const std::optional<fs::path>& own = context.runner.precompiled_model;
  vitis::Project project{.model = own ? read_file(*own) : graph::serialize(job.model),
                         .config = vendor_config(context, build),
                         .for_x86sim = !is_on_board(context)};
  for (const auto& [type, yaml] : build.operators) {
    // The nodes say how many inputs there are; a YAML need not.
    std::size_t inputs = 0;
    for (const graph::Node& node : job.model.nodes()) {
      if (graph::qualified_type(node) == type) inputs = std::max(inputs, node.inputs.size());
    }
    project.operators.push_back(
        {type, static_cast<int>(inputs), yaml.filename(), bundle_to_ship(build, type)});
  }
  for (const graph::Node& node : job.model.nodes()) {
    const std::string type = graph::qualified_type(node);
    if (node.domain == graph::kQuarkDomain && !build.operators.contains(type))
      project.quark_inputs[type] = std::max(project.quark_inputs[type], node.inputs.size());
  }
  return project;
}

fs::path vendor_log(const Context& context, const vitis::Project& project, std::string_view step) {
  constexpr std::size_t kKeyLetters = 8;
  const std::string name = project.operators.size() == 1 ? project.operators.front().type : "model";
  return context.workspace.build_folder() / "logs/vitis" /
         sformat("{}-{}-{}.log", name, vitis::content_key(project).substr(0, kKeyLetters), step);
}

std::vector<std::string> compile_steps(const Context& context, const vitis::Project& project,
                                       const VendorJob& job) {
  std::vector<std::string> names;
  for (const auto& file : vitis::compile_files(project)) names.push_back(file.first);
  return {sformat("Write these files for {}: {}.", job.subject, join(names)),
          context.runner.vitis_cache
              ? sformat("Add the compile in {}.", display_path(*context.runner.vitis_cache))
              : "Compile them, unless that is cached: " +
                    vitis::driver_command(vitis_environment(context), "JOB", "compile")};
}

std::vector<std::string> run_steps(const Context& context, const vitis::Project& project,
                                   const VendorJob& job) {
  std::vector<std::string> steps = compile_steps(context, project, job);
  if (is_on_board(context)) {
    std::ranges::copy(board_session(context).describe(vitis::board_command("run")),
                      std::back_inserter(steps));
  } else {
    steps.push_back("Run x86sim once: " + vitis::driver_command(vitis_environment(context), "JOB", "run"));
  }
  return steps;
}

vitis::Compiled compiled_project(const Context& context, const vitis::Project& project,
                                 const VendorJob& job) {
  if (context.runner.vitis_cache) return vitis::adopt_cache(*context.runner.vitis_cache, project);
  const vitis::Environment environment = vitis_environment(context);
  RunnerState& state = *context.runner.state;
  const std::string key = vitis::content_key(project);
  std::unique_lock lock(state.mutex);
  if (state.failed_compiles.contains(key)) throw CheckError(state.failed_compiles.at(key));
  if (!state.toolchain) state.toolchain = vitis::find_toolchain(environment, context.cache()).identity;
  const std::string toolchain = *state.toolchain;
  lock.unlock();
  const fs::path log = vendor_log(context, project, "compile");
  try {
    return vitis::compile(environment, toolchain, project, context.cache(), log, [&] {
      const std::scoped_lock one_at_a_time(state.mutex);
      context.progress(sformat("Compiling {} with Vitis AI, which takes minutes; the log will be {}",
                               job.subject, display_path(log)));
    });
  } catch (const CheckError& error) {
    lock.lock();
    state.failed_compiles[key] = error.diagnostics();
    throw;
  }
}

/// Before a compile of minutes. A board that was never there is bad input, and not one that is lost.
void require_board(const Context& context) {
  if (context.runner.state->reached_board) return;
  try {
    static_cast<void>(board_session(context).greet());
  } catch (const board::Lost& lost) {
    throw InputError(lost.diagnostics());
  }
  context.runner.state->reached_board = true;
}

/// x86sim writes where it runs, so it gets a copy of the compile.
board::JobResult run_on_x86sim(const Context& context, const fs::path& folder, const fs::path& compiled) {
  fs::create_directory(folder / "cache");
  fs::copy(compiled, folder / "cache" / compiled.filename(),
           fs::copy_options::recursive | fs::copy_options::copy_symlinks);
  return {.log = vitis::run_driver(vitis_environment(context), folder, "run")};
}

board::JobResult run_on_board(const Context& context, const fs::path& folder, const fs::path& compiled) {
  board::Job job{.command = vitis::board_command("run")};
  for (const std::string& name : files_below(folder)) job.files[name] = folder / name;
  for (const std::string& name : files_below(compiled))
    job.files["cache" / compiled.filename() / name] = compiled / name;
  board::JobResult result = board_session(context).run(job, folder / "out");
  context.progress(sformat("Copied {} of {} to the board", result.copied, counted(job.files.size(), "file")));
  return result;
}

TensorMap vendor_outputs(const graph::Model& model, const fs::path& results, const fs::path& log) {
  TensorMap outputs = read_npz(results / "outputs.npz");
  for (const std::string& name : model.outputs()) {
    const std::optional<TensorType> type = graph::static_type(model, name);
    if (outputs.contains(name) && (!type || outputs.at(name).type == *type)) continue;
    throw CheckError({.rule = "VAI009",
                      .where = display_path(log),
                      .what = sformat("the run gave {} for the output {}, which is {}",
                                      outputs.contains(name) ? to_text(outputs.at(name).type) : "nothing",
                                      quote(name), to_text(graph::value_info(model, name))),
                      .fix = "if the compile is your own, check that it is of this model"});
  }
  return outputs;
}

/// A board's run as it lay there, without its tensors.
void keep_for_analyzer(const fs::path& job, const fs::path& compiled, const fs::path& folder) {
  fs::remove_all(folder);
  fs::create_directories(folder / "cache");
  fs::copy(compiled, folder / "cache" / compiled.filename(),
           fs::copy_options::recursive | fs::copy_options::copy_symlinks);
  for (const fs::path& file : vitis::find_below(job / "out", ".json"))
    fs::copy_file(file, folder / file.filename());
}

void run_project(const Context& context, const vitis::Project& project, const VendorJob& job,
                 TrialResult& result) {
  const vitis::Compiled compiled = compiled_project(context, project, job);
  result.diagnostics = compiled.diagnostics;
  // Only the first inference of x86sim is valid.
  const bool is_timed = job.timed && is_on_board(context);
  const TempFolder work = context.cache().scratch();
  write_files(work.path(), vitis::run_files(project, compiled.folder.filename(),
                                            is_timed ? vitis::kWarmUpRuns + vitis::kMeasuredRuns : 1));
  write_npz(work / "inputs.npz", job.inputs);

  context.progress(sformat("Running {} on {}", job.subject, describe(result.ran_on)));
  const board::JobResult run =
      (is_on_board(context) ? run_on_board : run_on_x86sim)(context, work.path(), compiled.folder);
  const fs::path log = vendor_log(context, project, "run");
  write_file(log, run.log);
  if (run.timed_out) {
    throw CheckError({.rule = "BRD004",
                      .where = display_path(log),
                      .what = sformat("the run on the board had not ended after {} s, and was stopped",
                                      context.runner.board.time_limit.count()),
                      .fix =
                          "raise --board-timeout if the model is that slow; after a hang, the NPU may need a "
                          "reset"});
  }
  const Diagnostics found = vitis::judge_run_log(run.log, project.for_x86sim, display_path(log));
  if (has_errors(found)) throw CheckError(found);
  result.tensors = vendor_outputs(job.model, work / "out", log);
  if (!is_timed) return;
  const fs::path kept = fs::path(log).replace_extension();
  keep_for_analyzer(work.path(), compiled.folder, kept);
  context.progress(sformat("For AMD's AI Analyzer, the run is in {}", display_path(kept)));
  result.measured =
      read_measurement(context, work / "out", compiled.folder, project.types(), result.diagnostics);
}

}  // namespace

VendorJob job_for(const Build& build, const std::vector<std::size_t>& models) {
  std::vector<graph::Model> parts;
  std::size_t nodes = 0;
  for (const std::size_t index : models) {
    parts.push_back(build.models[index].model);
    nodes += build.models[index].nodes.size();
  }
  std::vector<std::string> types;
  for (const auto& entry : build.operators) types.push_back(entry.first);
  if (parts.size() > 1)
    return {graph::side_by_side(parts),
            sformat("{} of {} as one model", counted(parts.size(), "case"), join(types))};
  return {parts.front(),
          nodes == 0 ? "the model" : sformat("a model with {} of {}", counted(nodes, "node"), join(types))};
}

vitis::Compiled compile_with_vendor(const Context& context, const Build& build, const VendorJob& job) {
  const vitis::Project project = vendor_project(context, build, job);
  if (context.runner.dry_run) throw DryRun(compile_steps(context, project, job));
  return compiled_project(context, project, job);
}

void compile_side_by_side(const Context& context, const std::vector<Build>& builds) {
  if (context.runner.dry_run) return;
  if (is_on_board(context)) require_board(context);
  for_each_in_parallel(builds.size(), context.runner.vitis_jobs, [&](std::size_t index) {
    try {
      static_cast<void>(compile_with_vendor(context, builds[index], job_for(builds[index])));
    } catch (const CheckError&) {
      // It is remembered, and reported by whoever asks for that compile.
      return;
    }
  });
}

VendorJob job_for(const Build& build) {
  std::vector<std::size_t> all(build.models.size());
  std::iota(all.begin(), all.end(), 0);
  return job_for(build, all);
}

TrialResult run_with_vendor(const Context& context, const Build& build, const VendorJob& job) {
  const vitis::Project project = vendor_project(context, build, job);
  if (context.runner.dry_run) throw DryRun(run_steps(context, project, job));
  if (is_on_board(context)) require_board(context);
  TrialResult result;
  result.ran_on.runner = context.runner.kind;
  try {
    run_project(context, project, job, result);
  } catch (const CheckError& error) {
    merge_into(result.diagnostics, error.diagnostics());
  }
  return result;
}

vitis::Environment vitis_environment(const Context& context) {
  return {context.runner.vitis_env, user_search_path()};
}

board::Session board_session(const Context& context) {
  return {context.runner.board, user_search_path(), context.workspace.cache_folder() / "scratch"};
}

}  // namespace opsmith::aie
