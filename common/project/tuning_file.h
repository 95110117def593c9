#pragma once
#include <cstdint>
#include <map>
#include <string>
#include <variant>
#include <vector>

#include "base/files.h"
#include "base/tensor.h"

// ops/<name>/tuning.yaml
namespace opsmith::project {

using KnobValue = std::variant<std::int64_t, std::string, std::vector<std::int64_t>>;

/// By name, without `tune_`. A knob that is left out has the tiler's default.
using Knobs = std::map<std::string, KnobValue>;

/// Where a set of knobs applies.
struct TuningKey {
  std::string architecture;
  /// Empty for Ascend.
  std::string overlay;
  std::int64_t stamps = 1;
  /// Of the spec's inputs.
  std::vector<Shape> shapes;
  auto operator<=>(const TuningKey&) const = default;
};

using Tuning = std::map<TuningKey, Knobs>;

/// Empty if there is no such file. Throws InputError CFG001 to CFG004.
[[nodiscard]] Tuning read_tuning(const fs::path& path);

[[nodiscard]] std::string to_yaml(const Tuning& tuning);

/// `{split: "rows", tile: 512}`
[[nodiscard]] std::string knobs_text(const Knobs& knobs);

}  // namespace opsmith::project
