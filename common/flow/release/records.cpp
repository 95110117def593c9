#include "flow/release/records.h"

#include "base/hash.h"
#include "base/installation.h"
#include "base/json.h"
#include "base/paths.h"
#include "base/text.h"
#include "target/manifest.h"
#include "aie/target/run/simulate.h"
#include "graph/io/io.h"
#include "report/html.h"
#include "report/pages.h"
#include "runtime/oldest_onnxruntime.h"

namespace opsmith::flow {
namespace {

nlohmann::json manifest_entry(const report::ReleasedOperator& op) {
  nlohmann::json instances = nlohmann::json::array();
  for (const report::ReleasedInstance& instance : op.instances) {
    const report::CaseResult& first = instance.results.front();
    instances.push_back(
        {{"nodes", instance.nodes}, {"input_shapes", first.input_shapes}, {"shape", first.shape}});
  }
  return {{"type", op.type},
          {"instances", instances},
          {"cases", op.validation.cases.size()},
          {"verified_by", name_of(op.validation.ran_on.runner)},
          {"instances_verified_by", "sim"}};
}

}  // namespace

void write_payload(const fs::path& folder, const std::vector<StitchStep>& steps, const Build& build,
                   const project::WiredConfig& wired) {
  graph::save_model(build.models.front().model, folder / "model.onnx");
  write_file(folder / "vitisai_config.json", wired.text);
  for (const StitchStep& step : steps) {
    write_files(folder / "custom_ops" / step.op.name, bundle_to_ship(build, step.types.front()));
  }
  for (const project::CarriedOp& carried : wired.carried) {
    write_files(folder / carried.destination.parent_path(), bundle_to_ship(build, carried.type));
  }
  runtime::write_catalog(folder / "lib", programs_of(build, aie::Flavor::Fast));
  write_file(folder / "lib" / runtime::kLibraryName, read_file(installation::library(runtime::kLibraryName)));
}

nlohmann::json manifest_of(const OpenModel& opened, const report::Release& result) {
  nlohmann::json manifest{
      {"format", kManifestFormat},
      {"opsmith", installation::version()},
      {"model",
       {{"name", result.model}, {"source_sha256", sha256_of_files(opened.files)}, {"dims", opened.dims}}},
      {"inputs", result.case_origin},
      {"device", result.device},
      {"verified_by", name_of(result.ran_on.runner)},
      {"ran_on_hardware", result.ran_on.runner == report::Runner::Board}};
  if (result.case_origin != report::CaseOrigin::Withheld)
    manifest["case"] = {{"least_similarity", result.least_similarity}};
  for (const report::ReleasedOperator& op : result.operators)
    manifest["operators"].push_back(manifest_entry(op));
  return manifest;
}

void write_records(const fs::path& folder, const report::Document& page, const nlohmann::json& report,
                   nlohmann::json manifest) {
  write_files(
      folder,
      {{"report.md", to_markdown(page)}, {"report.html", to_html(page)}, {"report.json", json_text(report)}});
  for (const std::string& name : files_below(folder))
    manifest["files"][name] = sha256_of_files({folder / name});
  write_file(folder / "manifest.json", sealed_manifest(std::move(manifest)));
}

void write_records(const fs::path& folder, const OpenModel& opened, const report::Release& result) {
  nlohmann::json manifest = manifest_of(opened, result);
  manifest["library"] = {
      {"cpu", aie::kCpuBaseline}, {"glibc", "2.28"}, {"onnxruntime", sformat("1.{}", runtime::kOldestApi)}};
  write_records(folder, release_page(result), result, std::move(manifest));
}

}  // namespace opsmith::flow
