#include "flow/verify_shipped.h"

#include <utility>

#include "base/hash.h"
#include "base/json.h"
#include "base/npy.h"
#include "base/tar.h"
#include "base/text.h"
#include "flow/package.h"
#include "flow/run_model.h"

namespace opsmith::flow {
namespace {

struct ShippedRelease {
  /// As the user gave it, for messages.
  fs::path source;
  fs::path folder;
  /// SHA-256 by file name.
  std::map<std::string, std::string> hashes;
  /// Of the recorded case, if there is one.
  std::optional<double> least_similarity;
  Vendor target = Vendor::Aie;
};

InputError not_a_release(const fs::path& source, const std::string& what,
                         const std::string& fix = "give the folder or the tarball that `release` wrote") {
  return InputError({.rule = "VER001", .where = display_path(source), .what = what, .fix = fix});
}

/// Ours has one folder at its top; one that a user packed again may have none.
fs::path unpacked_release(const fs::path& tarball, const fs::path& scratch) {
  unpack_tarball(tarball, scratch);
  std::vector<fs::path> releases;
  for (const fs::path& folder : fs::directory_iterator(scratch)) {
    if (fs::is_directory(folder) && fs::exists(folder / "manifest.json")) releases.push_back(folder);
  }
  return releases.size() == 1 && !fs::exists(scratch / "manifest.json") ? releases.front() : scratch;
}

ShippedRelease read_manifest(const fs::path& source, const fs::path& folder) {
  if (!fs::exists(folder / "manifest.json")) throw not_a_release(source, "this has no manifest.json");
  ShippedRelease release{.source = source, .folder = folder};
  try {
    const nlohmann::json manifest = nlohmann::json::parse(read_text(folder / "manifest.json"));
    if (const int format = manifest.at("format"); format != kManifestFormat) {
      throw not_a_release(
          source, sformat("manifest.json has format {}, and this opsmith reads {}", format, kManifestFormat),
          "upgrade opsmith");
    }
    manifest.at("files").get_to(release.hashes);
    if (manifest.value("target", "aie") == "ascend") release.target = Vendor::Ascend;
    if (manifest.contains("case"))
      release.least_similarity = manifest["case"].at("least_similarity").get<double>();
  } catch (const nlohmann::json::exception& error) {
    throw not_a_release(source, sformat("manifest.json is damaged: {}", error.what()));
  }
  std::vector<std::string> needed{"model.onnx"};
  if (release.target == Vendor::Aie) needed.emplace_back("vitisai_config.json");
  if (release.least_similarity) needed.insert(needed.end(), {kCaseInputs, kCaseExpected});
  for (const std::string& name : needed) {
    if (!release.hashes.contains(name)) throw not_a_release(source, "manifest.json does not list " + name);
  }
  for (const auto& [name, hash] : release.hashes) {
    if (!stays_inside(name))
      throw not_a_release(source,
                          sformat("manifest.json lists {}, which is outside the release", quote(name)));
  }
  return release;
}

void check_hashes(const ShippedRelease& release, report::Verification& result) {
  result.files_listed = release.hashes.size();
  for (const auto& [name, hash] : release.hashes) {
    const bool is_there = fs::is_regular_file(release.folder / name);
    if (is_there && sha256(read_file(release.folder / name)) == hash) {
      ++result.files_intact;
      continue;
    }
    result.diagnostics.push_back(
        {.rule = "VER002",
         .where = display_path(release.source / name),
         .what = is_there ? "this file has changed since it was released" : "this file is missing",
         .fix = "copy the release again, byte for byte, or release the model again"});
  }
  for (const std::string& name : files_below(release.folder)) {
    if (name == "manifest.json" || release.hashes.contains(name)) continue;
    result.diagnostics.push_back({.rule = "VER003",
                                  .severity = Severity::Warning,
                                  .where = display_path(release.source / name),
                                  .what = "the manifest does not list this file, so it was not checked",
                                  .fix = "remove it, unless you added it"});
  }
}

void replay_case(Context context, const ShippedRelease& release, report::Verification& result) {
  const TempFolder work;
  // A cache in the release would be a change to it.
  if (stays_inside(fs::relative(context.workspace.root(), release.folder)))
    context.workspace = project::Workspace(work.path());
  context.target = release.target;
  if (release.target == Vendor::Aie && !context.vitis_config)
    context.vitis_config = release.folder / "vitisai_config.json";
  report::ModelRun& run = result.replay.emplace(run_model(context, {.model = release.folder / "model.onnx",
                                                                    .inputs = release.folder / kCaseInputs,
                                                                    .outputs = work.path()}));
  run.model = display_path(release.source / "model.onnx");
  merge_into(result.diagnostics, run.diagnostics);
  if (run.outputs.empty()) return;

  const TensorMap outputs = read_npz(std::exchange(run.outputs, {}));
  for (const auto& [name, expected] : read_npz(release.folder / kCaseExpected)) {
    const double similarity = outputs.contains(name) ? reference::similarity(outputs.at(name), expected) : 0;
    result.outputs.push_back({name, similarity, similarity >= result.least_similarity});
    if (result.outputs.back().passed) continue;
    result.diagnostics.push_back(
        {.rule = "VER005",
         .where = display_path(release.source),
         .what = sformat("output {} has a similarity of {:.6f} to the recorded one and needs {}", quote(name),
                         similarity, result.least_similarity),
         .fix = "find the operator that differs: `validate all` on this runner, in the release's workspace"});
  }
}

}  // namespace

report::Verification verify_shipped(const Context& context, const fs::path& release) {
  if (!fs::exists(release)) throw not_a_release(release, "there is no such folder or file");
  const TempFolder scratch;
  const ShippedRelease shipped =
      read_manifest(release, fs::is_directory(release) ? fs::canonical(release)
                                                       : unpacked_release(release, scratch.path()));
  report::Verification result{.release = display_path(release),
                              .least_similarity = shipped.least_similarity.value_or(0)};
  check_hashes(shipped, result);
  if (!result.ok()) return result;
  if (shipped.least_similarity) {
    replay_case(context, shipped, result);
  } else {
    result.diagnostics.push_back(
        {.rule = "VER004",
         .severity = Severity::Warning,
         .where = result.release,
         .what = "this release records no inputs and expected outputs, so only its hashes were checked",
         .fix = "release the model again to record them; `opsmith check --model` runs its model.onnx"});
  }
  return result;
}

}  // namespace opsmith::flow
