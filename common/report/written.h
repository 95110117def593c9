#pragma once
#include <nlohmann/json_fwd.hpp>
#include <string>
#include <vector>

#include "base/diagnostic.h"
#include "base/files.h"
#include "report/document.h"

namespace opsmith::report {

/// The result of a command whose point is the files that it writes.
struct Written {
  /// What was done, a sentence each.
  std::vector<std::string> summary;
  std::vector<fs::path> files;
  /// In the unified format: what was not written, because the user had edited the file.
  std::string diff;
  /// The command to give next, if there is an obvious one.
  std::string next;
  Diagnostics diagnostics;

  [[nodiscard]] bool ok() const { return !has_errors(diagnostics); }
};

[[nodiscard]] Document to_document(const Written& written);
void to_json(nlohmann::json& json, const Written& written);

}  // namespace opsmith::report
