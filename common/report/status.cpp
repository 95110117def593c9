#include "report/status.h"

#include <array>
#include <nlohmann/json.hpp>

namespace opsmith::report {
namespace {

std::string state_name(StageStatus::State state) {
  return std::to_array({"done", "stale", "missing"}).at(static_cast<int>(state));
}

}  // namespace

std::string OperatorStatus::next() const {
  std::string profile;
  for (const StageStatus& stage : stages) {
    if (stage.state == StageStatus::State::Done) continue;
    if (stage.name != "performance") return stage.command;
    profile = stage.command;
  }
  return profile;
}

Document to_document(const OperatorStatus& status) {
  Table table{.header = {"stage", "state", "why"}};
  for (const StageStatus& stage : status.stages)
    table.rows.push_back({stage.name, state_name(stage.state), stage.reason});
  const std::string next = status.next();
  return {Heading{status.name}, table, Paragraph{next.empty() ? "Nothing is left to do." : "Next: " + next}};
}

void to_json(nlohmann::json& json, const OperatorStatus& status) {
  json = {{"ok", status.ok()},
          {"name", status.name},
          {"next", status.next()},
          {"diagnostics", status.diagnostics}};
  for (const StageStatus& stage : status.stages) {
    json["stages"].push_back({{"name", stage.name},
                              {"state", state_name(stage.state)},
                              {"reason", stage.reason},
                              {"command", stage.command}});
  }
}

}  // namespace opsmith::report
