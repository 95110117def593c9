#include "project/vitis_config.h"

#include <algorithm>
#include <set>

#include "base/bounded_read.h"
#include "base/diagnostic.h"
#include "base/escapes.h"
#include "base/json.h"
#include "base/json_file.h"
#include "base/text.h"

namespace opsmith::project {
namespace {

using Json = nlohmann::ordered_json;

constexpr std::string_view kPartitionPlugin = "vaip-pass_vaiml_partition";
constexpr const char* kBf16Key = "enable_f32_to_bf16_conversion";

/// To keep the user's order of keys, the parser compares each with all before it.
constexpr Limit kConfigKeys{"keys in one object", 10'000, "check that this is the right file"};

constexpr std::string_view kDefaultConfig = R"({
  "passes": [
    {"name": "init", "plugin": "vaip-pass_init"},
    {"name": "vaiml_partition", "plugin": "vaip-pass_vaiml_partition", "vaiml_config": {"device": "ve2", "tp_size": 1}}
  ],
  "target": "VAIML",
  "targets": [{"name": "VAIML", "pass": ["init", "vaiml_partition"]}]
})";

InputError bad_config(const fs::path& path, std::string rule, std::string what, std::string fix) {
  return InputError(
      {.rule = std::move(rule), .where = display_path(path), .what = std::move(what), .fix = std::move(fix)});
}

Json parse_json(const std::string& text, const fs::path& path) {
  const JsonExtent extent = measure_json(text);
  require_within(kNestingLevels, extent.levels, display_path(path));
  require_within(kConfigKeys, extent.most_keys, display_path(path));
  try {
    return Json::parse(text, nullptr, /*allow_exceptions=*/true, /*ignore_comments=*/true);
  } catch (const Json::exception& error) {
    const std::string_view message = error.what();
    throw bad_config(
        path, "CFG001",
        sformat("this is not valid JSON:{}{}", message.substr(message.find(']') + 1), lookalike_note(text)),
        "correct it there, and save the file as UTF-8");
  }
}

/// The partition pass's `vaiml_config`, which is created if it is missing.
Json& settings_of(Json& root, const fs::path& path) {
  std::vector<Json*> found;
  if (root.contains("passes") && root["passes"].is_array()) {
    for (Json& pass : root["passes"]) {
      if (pass.contains("plugin") && pass["plugin"] == kPartitionPlugin) found.push_back(&pass);
    }
  }
  if (found.size() != 1) {
    throw bad_config(
        path, "CFG003",
        sformat("{} of \"passes\" have the plugin {}", found.empty() ? "none" : "several", kPartitionPlugin),
        "list exactly one such pass, or give no config to get a default one");
  }
  Json& settings = (*found.front())["vaiml_config"];
  if (settings.is_null()) settings = Json::object();
  if (!settings.is_object())
    throw bad_config(path, "CFG003", "\"vaiml_config\" is not an object", "write it in braces");
  return settings;
}

VitisConfig parse_vitis_config(const std::string& text, const fs::path& path) {
  Json root = parse_json(text, path);
  const Json& settings = settings_of(root, path);
  const auto has = [&](const char* key, bool (Json::*is_right)() const noexcept, std::string_view expected) {
    if (!settings.contains(key)) return false;
    if ((settings[key].*is_right)()) return true;
    throw bad_config(path, "CFG003", sformat("\"{}\" cannot be {}", key, settings[key].dump()),
                     sformat("make it {}", expected));
  };
  VitisConfig config{.path = path, .text = text};
  if (has("device", &Json::is_string, "a name such as \"ve2\"")) config.device = settings["device"];
  if (has("overlay", &Json::is_string, "an overlay's name")) config.overlay = settings["overlay"];
  if (has("tp_size", &Json::is_number_unsigned, "a whole number, without quotes"))
    config.tp_size = settings["tp_size"];
  if (has(kBf16Key, &Json::is_boolean, "true or false, without quotes"))
    config.bf16_conversion = settings[kBf16Key];
  if (!has("custom_ops", &Json::is_object, "an object with a member for each operator")) return config;
  for (const auto& [type, entry] : settings["custom_ops"].items()) {
    if (type.find('.') == std::string::npos || !entry.contains("op_config") ||
        !entry["op_config"].is_string()) {
      throw bad_config(path, "CFG003", sformat("the entry {} of \"custom_ops\" is not complete", quote(type)),
                       R"(write it as "mydomain.myop": {"op_config": "path/to/myop.yaml"})");
    }
    // The type names a folder and a log of the vendor's job.
    if (type.find('/') != std::string::npos) {
      throw bad_config(path, "CFG003",
                       sformat("{} in \"custom_ops\" cannot be an operator's type", quote(type)),
                       "use the node's domain and type, joined by a dot and without a slash");
    }
    config.custom_ops[type] = (path.parent_path() / entry["op_config"].get<std::string>()).lexically_normal();
  }
  return config;
}

/// Changes settings, and says so.
class Rewiring {
 public:
  Rewiring(Json& settings, const VitisConfig& config, WiredConfig& result)
      : settings_(settings), config_(config), result_(result) {}

  /// Sets a value that the user has left open.
  void require(const char* key, const Json& value) {
    if (!settings_.contains(key)) return set(key, value);
    if (settings_[key] == value) return;
    throw bad_config(config_.path, "CFG006",
                     sformat("\"{}\" is {}, and the operators were validated with {}", key,
                             settings_[key].dump(), value.dump()),
                     sformat("set it to {}, or remove it", value.dump()));
  }

  void set(const char* key, const Json& value) {
    settings_[key] = value;
    result_.changes.push_back(sformat("set {} to {}", key, value.dump()));
  }

  void point(const std::string& type, const std::string& yaml) {
    Json& entry = settings_["custom_ops"][type]["op_config"];
    if (entry == yaml) return;
    result_.changes.push_back(entry.is_null()
                                  ? sformat("added {} to custom_ops, at {}", type, yaml)
                                  : sformat("moved {} from {} to {}", type, entry.get<std::string>(), yaml));
    entry = yaml;
  }

  /// The user's own operators get folders beside ours, since the release has to stand alone.
  void carry_others(const Wiring& wiring) {
    std::set<fs::path> taken;
    for (const auto& [type, yaml] : wiring.custom_ops) taken.insert(fs::path(yaml).parent_path());
    for (const auto& [type, source] : config_.custom_ops) {
      if (wiring.custom_ops.contains(type)) continue;
      const std::string name = "custom_ops/" + to_identifier(type.substr(type.rfind('.') + 1));
      fs::path folder = name;
      for (int count = 2; !taken.insert(folder).second; ++count) folder = sformat("{}_{}", name, count);
      result_.carried.push_back({type, source, folder / source.filename()});
      point(type, result_.carried.back().destination.string());
    }
  }

 private:
  Json& settings_;
  const VitisConfig& config_;
  WiredConfig& result_;
};

}  // namespace

VitisConfig read_vitis_config(const fs::path& path) {
  return parse_vitis_config(read_within(path, kSettingsBytes), fs::absolute(path));
}

VitisConfig default_vitis_config() {
  return parse_vitis_config(json_text(Json::parse(kDefaultConfig)), {});
}

WiredConfig wire(const VitisConfig& config, const Wiring& wiring) {
  Json root = parse_json(config.text, config.path);
  Json& settings = settings_of(root, config.path);
  WiredConfig result;
  Rewiring rewiring(settings, config, result);
  if (!settings.contains("device")) rewiring.set("device", config.device);
  for (const auto& [type, yaml] : wiring.custom_ops) rewiring.point(type, yaml);
  rewiring.carry_others(wiring);
  if (wiring.bf16_conversion) rewiring.require(kBf16Key, true);
  if (!wiring.overlay.empty()) rewiring.require("overlay", wiring.overlay);
  if (config.tp_size == 0) rewiring.set("tp_size", wiring.tp_size);
  rewiring.require("tp_size", wiring.tp_size);
  if (settings.erase("runner_type") > 0) {
    result.changes.emplace_back(
        "removed runner_type, which the compiler would store and a board would then fail on");
  }
  if (!Json::accept(config.text))
    result.changes.emplace_back("removed the comments, which JSON does not have");
  result.text = json_text(root);
  return result;
}

}  // namespace opsmith::project
