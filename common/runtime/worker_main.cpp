// opsmith-worker: runs the job that worker.cpp wrote into a folder, and leaves the results there.

#include <cstdio>
#include <cstdlib>
#include <exception>

#include "base/allocator.h"
#include "base/json.h"
#include "base/tensor_store.h"
#include "base/write_failure.h"
#include "graph/io/io.h"
#include "graph/run.h"
#include "runtime/worker.h"

namespace opsmith::runtime {
namespace {

void work_on_job(const fs::path& folder) {
  const nlohmann::json job = parse_cbor(read_file(folder / "job.cbor"));
  for (std::size_t index = 0; index < job.at("runs").size(); ++index) {
    const nlohmann::json& task = job["runs"][index];
    const fs::path run = run_folder(folder, index);
    const ort::Options options{.custom_op_library = job.at("library").get<std::string>(),
                               .config = {{kCatalogEntry, job.at("catalog")},
                                          {kOptionsEntry, folder / "options.json"},
                                          {kCountsEntry, run / "counts.bin"},
                                          {kFindingsEntry, run / "findings.jsonl"}},
                               .threads = job.at("threads")};
    try {
      const graph::Model model = graph::load_model(task.at("model").get<std::string>());
      store_tensors(run / "outputs",
                    graph::run(model, load_tensors(run / "inputs"), options, task.at("taps")));
    } catch (const Error& error) {
      write_file(run / "refusal.json", json_text(nlohmann::json(error.diagnostics())));
      return;
    }
  }
}

}  // namespace
}  // namespace opsmith::runtime

int main(int argc, char** argv) {
  if (argc != 2) {
    std::fputs("usage: opsmith-worker JOB_FOLDER (opsmith writes one with --debug)\n", stderr);
    return 2;
  }
  opsmith::tune_allocator();
  try {
    opsmith::runtime::work_on_job(argv[1]);
  } catch (const std::exception& error) {
    // On a full disk, the status is the only way to tell the reason.
    const auto* failed_write = dynamic_cast<const opsmith::WriteError*>(&error);
    if (failed_write != nullptr && opsmith::is_lack_of_room(failed_write->reason))
      std::_Exit(failed_write->reason.value());
    std::fprintf(stderr, "opsmith-worker: %s\n", error.what());
    std::_Exit(70);
  }
  // A kernel that was stopped in mid-call may hold a lock that an orderly exit would wait for.
  std::_Exit(0);
}
