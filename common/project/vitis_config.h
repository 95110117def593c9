#pragma once
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/files.h"

// vitisai_config.json, the settings of the vendor's compiler.
namespace opsmith::project {

/// The settings of the pass whose plugin is vaip-pass_vaiml_partition. Those left out are empty.
struct VitisConfig {
  /// Empty for the default config.
  fs::path path;
  /// The whole file.
  std::string text;
  std::string device = "ve2";
  std::optional<std::string> overlay;
  /// The number of stamps; 0 leaves it to the compiler.
  std::optional<int> tp_size;
  /// enable_f32_to_bf16_conversion
  std::optional<bool> bf16_conversion;
  /// The absolute path of each operator's YAML, by "domain.op".
  std::map<std::string, fs::path> custom_ops;
};

/// Comments are allowed. Throws InputError CFG001 or CFG003.
[[nodiscard]] VitisConfig read_vitis_config(const fs::path& path);

/// ve2, one stamp.
[[nodiscard]] VitisConfig default_vitis_config();

/// What a release was validated with.
struct Wiring {
  /// Each operator's YAML, relative to the release, by "domain.op".
  std::map<std::string, std::string> custom_ops;
  bool bf16_conversion = true;
  /// Empty leaves the config's as it is.
  std::string overlay;
  int tp_size = 1;
};

/// An operator that the user's config already had. The release has to carry its files.
struct CarriedOp {
  /// "domain.op"
  std::string type;
  /// Its YAML: where it is now, and where the wired config expects it, relative to the release.
  fs::path source;
  fs::path destination;
};

struct WiredConfig {
  std::string text;
  /// One sentence for each difference from the user's config.
  std::vector<std::string> changes;
  std::vector<CarriedOp> carried;
};

/// The config of a release: `wiring` added, runner_type dropped, all else kept in its order.
/// Throws InputError CFG006 if the user's config asks for something other than `wiring`.
[[nodiscard]] WiredConfig wire(const VitisConfig& config, const Wiring& wiring);

}  // namespace opsmith::project
