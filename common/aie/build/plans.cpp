#include "aie/build/plans.h"

#include "aie/oplib/bundle.h"
#include "aie/plan/plan_json.h"
#include "base/hash.h"
#include "base/installation.h"
#include "base/json.h"
#include "base/text.h"

namespace opsmith::aie {
namespace {

TilerResult load_result(const fs::path& entry) {
  return {.plan = plan_from_json(read_file(entry / "plan.json"), display_path(entry / "plan.json")),
          .diagnostics = parse_json(read_file(entry / "warnings.json")),
          .log = read_file(entry / "log.txt")};
}

void store_result(const TilerResult& result, const fs::path& entry) {
  write_files(entry, {{"plan.json", to_json_text(*result.plan)},
                      {"warnings.json", json_text(nlohmann::json(result.diagnostics))},
                      {"log.txt", result.log}});
}

std::vector<TilerResult> run_bundle(TilerJob job, const TilerBundle& bundle, const Cache& cache) {
  // A tiler that needs no bundling runs where it is, in case it looks around by __file__.
  const TempFolder work = cache.scratch();
  job.tiler = bundle.uses_library ? work / job.config.tiling.filename() : job.config.tiling;
  if (bundle.uses_library) write_file(job.tiler, bundle.text);
  job.line_map = [&](const fs::path& file, int line) {
    const bool in_bundle =
        file.filename() == job.tiler.filename() && line >= 1 && line <= std::ssize(bundle.origins);
    return in_bundle ? bundle.origins[line - 1] : sformat("{}:{}", name_in_operator(job.config, file), line);
  };
  return run_tiler(job);
}

}  // namespace

std::string name_in_operator(const OperatorConfig& config, const fs::path& file) {
  return fs::absolute(file).lexically_normal().lexically_relative(
      fs::absolute(config.path).lexically_normal().parent_path());
}

std::vector<TilerResult> plan_candidates(const OperatorConfig& config, const Device& device,
                                         const std::vector<Instance>& instances, Seconds time_limit,
                                         const Cache& cache) {
  return run_bundle({.config = config,
                     .device = device,
                     .instances = instances,
                     .time_limit = time_limit,
                     .is_search = true},
                    bundle_tiler(config.path.parent_path(), name_in_operator(config, config.tiling)), cache);
}

std::vector<TilerResult> plan_instances(const OperatorConfig& config, const Device& device,
                                        const std::vector<Instance>& instances, Seconds time_limit,
                                        const Cache& cache) {
  const TilerBundle bundle = bundle_tiler(config.path.parent_path(), name_in_operator(config, config.tiling));
  const std::string operator_key = fingerprint({bundle.text, join(bundle.origins), read_file(config.path),
                                                json_text(nlohmann::json(device)), installation::build_id()});
  const auto key_of = [&](const Instance& instance) {
    return fingerprint({operator_key, json_text(nlohmann::json(instance))});
  };

  std::map<Instance, TilerResult> known;
  TilerJob job{.config = config, .device = device, .time_limit = time_limit};
  for (const Instance& instance : instances) {
    if (known.contains(instance)) continue;
    const std::optional<fs::path> entry = cache.find("plans", key_of(instance));
    known[instance] = entry ? load_result(*entry) : TilerResult{};
    if (!entry) job.instances.push_back(instance);
  }

  const std::vector<TilerResult> fresh =
      job.instances.empty() ? std::vector<TilerResult>{} : run_bundle(job, bundle, cache);
  for (std::size_t index = 0; index < fresh.size(); ++index) {
    const TilerResult& result = known[job.instances[index]] = fresh[index];
    // A failure may be a time-out, which says nothing about the next try.
    if (!result.plan || has_errors(result.diagnostics)) continue;
    cache.get("plans", key_of(job.instances[index]),
              [&](const fs::path& entry) { store_result(result, entry); });
  }

  std::vector<TilerResult> results;
  for (const Instance& instance : instances) results.push_back(known.at(instance));
  return results;
}

}  // namespace opsmith::aie
