#pragma once
#include <cstdint>
#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <string>
#include <vector>

namespace opsmith::aie {

/// A core as aie::tile::id() numbers it: stamp s holds the columns from 4s on.
struct TileId {
  int col = 0;
  int row = 0;
  bool operator==(const TileId&) const = default;
};

/// As SimOptions::print_core, it silences every core.
inline constexpr TileId kNoCore{-1, -1};

struct SimOptions {
  /// The modes in which a core starts, as values of aie::rounding_mode and aie::saturation_mode.
  /// The device's are floor and none.
  int rounding = 0;
  int saturation = 0;

  /// The kernels were built with sanitizer hooks. Runs each instance twice, to find unwritten memory.
  bool memcheck = false;

  /// Turns crashes, endless calls and prints into diagnostics and labelled lines. It takes over the
  /// process's signal handlers and stdout, so it is for opsmith's worker and not for a user's program.
  bool guarded = false;
  /// For one kernel call, when guarded. 0 sets no limit.
  double call_seconds = 0;
  /// When guarded, drops what other cores print.
  std::optional<TileId> print_core;

  /// Buffers to write as npy files, each time they are full, into `dump_folder`.
  std::vector<std::string> dump;
  std::string dump_folder;

  /// Where kernels that count their operations leave them, as aie/cost/counts.h describes. Not stored as
  /// JSON.
  std::string counts_file;
};

void to_json(nlohmann::json& json, const SimOptions& options);
void from_json(const nlohmann::json& json, SimOptions& options);

}  // namespace opsmith::aie
