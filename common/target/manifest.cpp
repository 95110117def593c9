#include "target/manifest.h"

#include "base/bounded_read.h"
#include "base/hash.h"
#include "base/json.h"
#include "base/json_file.h"
#include "base/paths.h"
#include "base/tar.h"
#include "base/text.h"
#include "target/targets.h"

namespace opsmith {
namespace {

constexpr const char* kOwnHashKey = "manifest_sha256";

bool is_unedited(const std::string& text) {
  nlohmann::json json = try_parse_json(text);
  if (!json.is_object()) return false;
  if (json.contains(kOwnHashKey)) {
    const nlohmann::json hash = json[kOwnHashKey];
    json.erase(kOwnHashKey);
    return hash == sha256(json_text(json));
  }
  // The first releases have no such hash, and no other keys than these.
  for (const char* key : {"format", "opsmith", "target", "device", "model", "files", "case", "verified_by",
                          "ran_on_hardware", "library", "cann", "operators"})
    json.erase(key);
  return json.empty();
}

void require_known_format(const nlohmann::json& format, const fs::path& source) {
  if (format == kManifestFormat) return;
  if (!format.is_number_unsigned() || format == 0)
    throw not_a_release(source, "manifest.json is damaged: its format is no version number");
  throw InputError({.rule = "VER001",
                    .where = display_path(source),
                    .what = sformat("manifest.json has format {}, and this opsmith reads up to {}",
                                    trim(json_line(format)), kManifestFormat),
                    .fix = "use a newer opsmith"});
}

Manifest manifest_from_json(const Context& context, const nlohmann::json& json, const fs::path& source) {
  Manifest manifest;
  json.at("files").get_to(manifest.hashes);
  if (json.contains("case")) manifest.least_similarity = json["case"].at("least_similarity").get<double>();
  const std::string target = json.value("target", context.targets.front()->facts.name);
  manifest.target = find_target(context, target);
  if (manifest.target == nullptr)
    throw not_a_release(source, sformat("manifest.json names the unknown target {}", quote(target)));
  // A target without a config has nothing else to say where its operators are.
  if (!manifest.target->facts.config_file.empty()) return manifest;
  for (const nlohmann::json& entry : json.at("operators"))
    entry.at("sources").get_to(manifest.sources[entry.at("op_type")]);
  return manifest;
}

/// All that a replay reads must be hashed, and inside the release.
void require_whole_list(const Manifest& manifest, const fs::path& source) {
  std::vector<std::string> needed{"model.onnx"};
  if (const std::string& config = manifest.target->facts.config_file; !config.empty())
    needed.push_back(config);
  if (manifest.least_similarity) needed.insert(needed.end(), {kCaseInputs, kCaseExpected});
  for (const auto& [op_type, names] : manifest.sources) {
    for (const std::string& name : names) needed.push_back(fs::path(kSourcesFolder) / name);
  }
  for (const std::string& name : needed) {
    if (!manifest.hashes.contains(name)) throw not_a_release(source, "manifest.json does not list " + name);
  }
  for (const auto& [name, hash] : manifest.hashes) {
    if (stays_inside(name)) continue;
    throw not_a_release(source, sformat("manifest.json lists {}, which is outside the release", quote(name)));
  }
}

}  // namespace

InputError not_a_release(const fs::path& source, const std::string& what) {
  return InputError({.rule = "VER001",
                     .where = display_path(source),
                     .what = what,
                     .fix = "give the folder or the tarball that `release` wrote"});
}

std::string sealed_manifest(nlohmann::json manifest) {
  const std::string hash = sha256(json_text(manifest));
  manifest[kOwnHashKey] = hash;
  return json_text(manifest);
}

// Ours has one folder at its top; one that a user packed again may have none.
fs::path unpacked_release(const fs::path& tarball, const fs::path& scratch) {
  unpack_tarball(tarball, scratch);
  std::vector<fs::path> releases;
  for (const fs::path& folder : fs::directory_iterator(scratch)) {
    if (fs::is_directory(folder) && fs::exists(folder / "manifest.json")) releases.push_back(folder);
  }
  return releases.size() == 1 && !fs::exists(scratch / "manifest.json") ? releases.front() : scratch;
}

Manifest read_manifest(const Context& context, const fs::path& folder, const fs::path& source) {
  const fs::path file = folder / "manifest.json";
  if (!fs::exists(file)) throw not_a_release(source, "this has no manifest.json");
  const std::string text = read_within(file, kTextBytes);
  require_within(kNestingLevels, measure_json(text).levels, display_path(source / file.filename()));
  try {
    const nlohmann::json json = parse_json(text, /*allow_comments=*/true);
    require_known_format(json.at("format"), source);
    Manifest manifest = manifest_from_json(context, json, source);
    manifest.is_unedited = is_unedited(text);
    require_whole_list(manifest, source);
    return manifest;
  } catch (const nlohmann::json::exception& error) {
    const std::string_view message = error.what();
    throw not_a_release(source,
                        sformat("manifest.json is damaged:{}", message.substr(message.find(']') + 1)));
  }
}

}  // namespace opsmith
