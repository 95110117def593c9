#include "runtime/worker.h"

#include <csignal>

#include "base/installation.h"
#include "base/json.h"
#include "base/process.h"
#include "base/tensor_store.h"
#include "base/text.h"
#include "base/write_failure.h"

namespace opsmith::runtime {
namespace {

RunResult read_result(const fs::path& folder) {
  RunResult result;
  if (holds_tensors(folder / "outputs")) result.outputs = load_tensors(folder / "outputs");
  if (fs::exists(folder / "counts.bin")) result.counts = read_file(folder / "counts.bin");
  if (!fs::exists(folder / "findings.jsonl")) return result;
  for (const std::string& line : split(trim(read_file(folder / "findings.jsonl")), '\n')) {
    const nlohmann::json finding = parse_json(line);
    const Diagnostics diagnostics = finding.at("diagnostics");
    if (has_write_error(diagnostics)) throw InputError(diagnostics);
    merge_first_of_each_rule(result.diagnostics[finding.at("type")], diagnostics);
  }
  return result;
}

bool has_failed_operator(const RunResult& result) {
  return std::ranges::any_of(result.diagnostics, [](const auto& entry) { return has_errors(entry.second); });
}

Diagnostic lost_worker(const ProcessResult& end, const Job& job) {
  if (end.signal == SIGALRM) {
    return {.rule = "SIM002",
            .what = sformat("a kernel's statics are still being constructed after {} s",
                            job.options.call_seconds),
            .fix = "look for a loop that never ends in the initialiser of a static"};
  }
  return {.rule = "SIM001",
          .what = sformat("the simulator's process {} while it ran a kernel", describe_end(end)),
          .fix = "a kernel that writes far outside its buffers can do this; run again with --memcheck"};
}

}  // namespace

void write_job(const Job& job, const fs::path& folder) {
  aie::SimOptions options = job.options;
  options.guarded = true;
  write_file(folder / "options.json", json_text(nlohmann::json(options)));
  nlohmann::json runs = nlohmann::json::array();
  for (const ModelRun& run : job.runs) {
    store_tensors(run_folder(folder, runs.size()) / "inputs", run.inputs);
    runs.push_back({{"model", fs::absolute(run.model).string()}, {"taps", run.taps}});
  }
  // Neither a path nor a tensor's name need be UTF-8, which JSON text insists on.
  const std::string bytes = to_cbor({{"library", fs::absolute(job.library).string()},
                                     {"catalog", fs::absolute(job.catalog).string()},
                                     {"threads", job.threads},
                                     {"runs", runs}});
  write_file(folder / "job.cbor", bytes);
}

std::vector<RunResult> run_job(const Job& job, const fs::path& folder) {
  write_job(job, folder);
  const ProcessResult end = run_process({.program = installation::library("opsmith-worker"),
                                         .arguments = {fs::absolute(folder)},
                                         .show_output = true});
  throw_if_out_of_room("the simulator", end.exit_code);

  std::vector<RunResult> results(job.runs.size());
  for (std::size_t index = 0; index < results.size(); ++index) {
    const fs::path run = run_folder(folder, index);
    RunResult& result = results[index] = read_result(run);
    result.printed = end.showed_output;
    if (result.outputs) continue;
    if (has_failed_operator(result)) break;
    if (fs::exists(run / "refusal.json")) {
      throw InputError(parse_json(read_file(run / "refusal.json")).get<Diagnostics>());
    }
    result.diagnostics[""].push_back(lost_worker(end, job));
    break;
  }
  return results;
}

}  // namespace opsmith::runtime
