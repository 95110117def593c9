#pragma once
#include <nlohmann/json_fwd.hpp>
#include <string>
#include <vector>

#include "base/diagnostic.h"
#include "report/document.h"
#include "report/model_estimate.h"
#include "report/rewrite.h"
#include "scan/scan.h"

namespace opsmith::report {

/// A node that the vendor's compiler left to the CPU, or that we predicted it would.
struct CompilerVerdict {
  /// None for a layer that the model has no node for.
  std::optional<graph::NodeIndex> node;
  std::string name;
  std::string type;
  /// The compiler's words. Empty if it does not name the node.
  std::string cpu_because;
};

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
  /// As it is, and as `offload` is expected to leave it. None while dimensions are free.
  std::optional<ModelEstimate> estimate;
  /// If a compiler's log was given.
  std::optional<std::vector<CompilerVerdict>> compiler;
  /// Those that `model` has had, and what further ones would do.
  std::vector<graph::AppliedRewrite> rewritten_already;
  RewriteEffect rewrites;
  /// Whose the prediction follows.
  std::string documents = "AMD's";

  [[nodiscard]] bool ok() const { return !has_errors(diagnostics); }
};

[[nodiscard]] Document to_document(const ScanReport& report);
void to_json(nlohmann::json& json, const ScanReport& report);

}  // namespace opsmith::report
