#pragma once
#include <cstdint>
#include <map>
#include <string>
#include <variant>
#include <vector>

namespace opsmith::aie {

using KnobValue = std::variant<std::int64_t, std::string, std::vector<std::int64_t>>;

/// A tiler's KNOBS: the values to try for each.
using KnobSpace = std::map<std::string, std::vector<KnobValue>>;

/// The node attribute in which a tiler finds a knob.
[[nodiscard]] inline std::string knob_attribute(const std::string& knob) {
  return "tune_" + knob;
}

}  // namespace opsmith::aie
