#include "runtime/catalog.h"

#include <set>

#include "aie/plan/plan_json.h"
#include "base/diagnostic.h"
#include "base/hash.h"
#include "base/json.h"
#include "base/text.h"

namespace opsmith::runtime {
namespace {

constexpr int kCatalogFormat = 1;

/// Files are named by their contents, so instances share what is equal.
std::string store(const fs::path& folder, std::string_view kind, std::string_view extension,
                  std::string_view contents) {
  const std::string name = sformat("{}/{}.{}", kind, fingerprint({contents}), extension);
  if (!fs::exists(folder / name)) write_file(folder / name, contents);
  return name;
}

CatalogEntry entry_from_json(const nlohmann::json& json, const fs::path& folder) {
  CatalogEntry entry{.instance = json.at("instance"), .plan = folder / json.at("plan").get<std::string>()};
  for (const auto& [file, kernel] : json.at("kernels").items()) {
    entry.kernels[file] = {folder / kernel.at("library").get<std::string>(), kernel.at("entries")};
  }
  return entry;
}

}  // namespace

void write_catalog(const fs::path& folder, const Programs& programs) {
  nlohmann::json operators = nlohmann::json::object();
  std::map<fs::path, std::string> stored_kernels;
  for (const auto& [type, instances] : programs) {
    std::set<aie::Instance> listed;
    for (const aie::Program& program : instances) {
      if (!listed.insert(program.plan.instance).second) continue;
      nlohmann::json entry{{"instance", program.plan.instance},
                           {"plan", store(folder, "plans", "json", to_json_text(program.plan))}};
      for (const auto& [file, library] : program.kernels) {
        std::string& stored = stored_kernels[library.path];
        if (stored.empty()) stored = store(folder, "kernels", "so", read_file(library.path));
        entry["kernels"][file] = {{"library", stored}, {"entries", library.entries}};
      }
      operators[type].push_back(entry);
    }
  }
  write_file(folder / "catalog.json",
             json_text(nlohmann::json{{"format", kCatalogFormat}, {"operators", operators}}));
}

Catalog read_catalog(const fs::path& folder) {
  const fs::path path = folder / "catalog.json";
  const auto unreadable = [&](std::string_view reason) {
    return InputError({.rule = "SIM005",
                       .where = display_path(path),
                       .what = sformat("cannot read the list of operators: {}", reason),
                       .fix = "keep a release's lib/ folder whole, or make the release again"});
  };
  try {
    const nlohmann::json json = parse_json(read_file(path));
    if (json.at("format") > kCatalogFormat) throw unreadable("a later opsmith wrote it");
    Catalog catalog;
    for (const auto& [type, entries] : json.at("operators").items()) {
      for (const nlohmann::json& entry : entries) catalog[type].push_back(entry_from_json(entry, folder));
    }
    return catalog;
  } catch (const nlohmann::json::exception& error) {
    throw unreadable(error.what());
  }
}

aie::Program load_program(const CatalogEntry& entry) {
  return {aie::plan_from_json(read_file(entry.plan), display_path(entry.plan)), entry.kernels};
}

}  // namespace opsmith::runtime
