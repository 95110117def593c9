#pragma once
#include <nlohmann/json_fwd.hpp>
#include <string>
#include <vector>

#include "base/diagnostic.h"
#include "report/document.h"

namespace opsmith::report {

struct StageStatus {
  enum class State { Done, Stale, Missing };
  std::string name;
  State state = State::Missing;
  /// Why it is not done.
  std::string reason;
  /// What brings it up to date.
  std::string command;
};

/// Where an operator stands. Work left to do is no failure.
struct OperatorStatus {
  std::string name;
  /// In the order of the work.
  std::vector<StageStatus> stages;
  Diagnostics diagnostics;

  [[nodiscard]] bool ok() const { return !has_errors(diagnostics); }
  /// The command of the first stage that is not done, if any. Performance comes last, as no stage needs it.
  [[nodiscard]] std::string next() const;
};

[[nodiscard]] Document to_document(const OperatorStatus& status);
void to_json(nlohmann::json& json, const OperatorStatus& status);

}  // namespace opsmith::report
