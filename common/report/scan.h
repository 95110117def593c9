#pragma once
#include <nlohmann/json_fwd.hpp>
#include <string>
#include <vector>

#include "base/diagnostic.h"
#include "report/document.h"
#include "scan/scan.h"

namespace opsmith::report {

struct ScanReport {
  /// As the user named it.
  std::string name;
  graph::Model model;
  scan::Scan scan;
  /// By candidate's name: the shell command that makes its operator.
  std::map<std::string, std::string> commands;
  /// Whether the document has every row, rather than the first few of each table. The JSON always has.
  bool in_full = false;
  Diagnostics diagnostics;

  [[nodiscard]] bool ok() const { return !has_errors(diagnostics); }
};

[[nodiscard]] Document to_document(const ScanReport& report);
void to_json(nlohmann::json& json, const ScanReport& report);

}  // namespace opsmith::report
