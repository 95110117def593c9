#include "report/model_run.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "base/text.h"

namespace opsmith::report {
namespace {

std::vector<std::string> type_names(const std::vector<TensorType>& types) {
  std::vector<std::string> names;
  for (const TensorType& type : types) names.push_back(opsmith::to_text(type));
  return names;
}

}  // namespace

Document to_document(const ModelRun& run) {
  Document document{Heading{sformat("{} on {} ({})", run.model, describe(run.ran_on), run.device)}};
  Table table{.header = {"operator", "inputs", "output", "stamps", "phases", "calls per core"}};
  for (const CustomNodeSummary& node : run.nodes) {
    const auto count = [&](std::int64_t number) { return node.stamps == 0 ? "-" : sformat("{}", number); };
    table.rows.push_back({node.type, join(type_names(node.input_types), " "),
                          opsmith::to_text(node.output_type), count(node.stamps), count(node.phases),
                          count(node.calls)});
  }
  if (!table.rows.empty()) document.emplace_back(table);
  if (run.measured) append(document, to_document(*run.measured));

  const auto warnings = std::ranges::count(run.diagnostics, Severity::Warning, &Diagnostic::severity);
  std::string verdict = sformat("{}: {}; {}, {}", run.model, run.ok() ? "OK" : "FAILED",
                                counted(run.nodes.size(), "custom node"), counted(warnings, "warning"));
  if (run.memory_checked) verdict += ", with the memory check";
  if (!run.outputs.empty()) verdict += sformat("; wrote {}", display_path(run.outputs));
  document.emplace_back(Paragraph{verdict});
  return document;
}

void to_json(nlohmann::json& json, const ModelRun& run) {
  json = {{"ok", run.ok()},
          {"model", run.model},
          {"device", run.device},
          {"nodes", nlohmann::json::array()},
          {"memory_checked", run.memory_checked},
          {"diagnostics", run.diagnostics}};
  for (const CustomNodeSummary& node : run.nodes) {
    json["nodes"].push_back({{"type", node.type},
                             {"output", node.output},
                             {"input_types", type_names(node.input_types)},
                             {"output_type", opsmith::to_text(node.output_type)},
                             {"stamps", node.stamps},
                             {"phases", node.phases},
                             {"calls", node.calls}});
  }
  add_runner(json, run.ran_on);
  if (run.measured) json["measured"] = *run.measured;
  if (!run.outputs.empty()) json["outputs"] = run.outputs.string();
}

}  // namespace opsmith::report
