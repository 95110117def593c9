#pragma once
#include "report/release.h"

namespace opsmith::report {

inline constexpr std::string_view kHostModelOnly =
    "Verified on opsmith's host model only: not built with CANN, and not run on an NPU.";

/// It has no config, estimates or measurements.
struct AscendRelease : Release {
  /// What each part of its folder is for, a sentence each.
  std::vector<std::string> contents;
};

[[nodiscard]] Document to_document(const AscendRelease& release);
[[nodiscard]] Document release_page(const AscendRelease& release);
void to_json(nlohmann::json& json, const AscendRelease& release);

}  // namespace opsmith::report
