#pragma once
#include <optional>
#include <string>
#include <vector>

#include "base/files.h"

// Finding things in what the vendor's tools print and leave behind.
namespace opsmith::aie::vitis {

[[nodiscard]] bool has_text(std::string_view text, std::string_view part);

/// A carriage return ends a line too, as after a progress bar.
[[nodiscard]] std::vector<std::string> log_lines(std::string_view log);

/// The distinct lines that hold any of `parts`, trimmed.
[[nodiscard]] std::vector<std::string> lines_with(std::string_view log,
                                                  const std::vector<std::string_view>& parts);

/// The whole number that follows `label` and any blanks.
[[nodiscard]] std::optional<int> number_after(std::string_view line, std::string_view label);

/// What the driver last said after `label`, as in "done" or "failed: ".
[[nodiscard]] std::optional<std::string> driver_said(std::string_view log, std::string_view label);

/// Why the driver did not reach its end, if it did not.
[[nodiscard]] std::optional<std::string> driver_failure(std::string_view log);

/// Files and folders at any depth whose names end so, sorted. None if `folder` is missing.
[[nodiscard]] std::vector<fs::path> find_below(const fs::path& folder, std::string_view ending);

}  // namespace opsmith::aie::vitis
