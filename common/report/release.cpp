#include "report/release.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "base/text.h"

namespace opsmith::report {
namespace {

Table operator_table(const Release& release) {
  Table table{
      .header = {"operator", "instances", "nodes replaced", "test cases", "in the model", "worst MERE"}};
  for (const ReleasedOperator& op : release.operators) {
    std::size_t nodes = 0;
    for (const ReleasedInstance& instance : op.instances) nodes += instance.nodes.size();
    const std::vector<CaseResult> results = instance_results(op);
    double worst = 0;
    for (const CaseResult& result : results) worst = std::max(worst, result.verdict.standard.mere);
    table.rows.push_back({op.type, sformat("{}", op.instances.size()), sformat("{}", nodes),
                          tally(op.validation.cases), results.empty() ? "not run" : tally(results),
                          results.empty() ? "" : sformat("{:.1e}", worst)});
  }
  return table;
}

}  // namespace

std::vector<CaseResult> instance_results(const ReleasedOperator& op) {
  std::vector<CaseResult> results;
  for (const ReleasedInstance& instance : op.instances) {
    results.insert(results.end(), instance.results.begin(), instance.results.end());
  }
  return results;
}

Document summary_tables(const Release& release) {
  Table outputs{.header = {"output", "similarity to the original", "needed", "result"}};
  for (const OutputMatch& output : release.outputs) {
    outputs.rows.push_back({output.name, sformat("{:.6f}", output.similarity),
                            sformat("{}", release.least_similarity), output.passed ? "pass" : "FAIL"});
  }
  Document document{operator_table(release)};
  if (!outputs.rows.empty()) document.emplace_back(outputs);
  for (const ReleasedOperator& op : release.operators) {
    if (op.validation.tolerance == reference::Tolerance{}) continue;
    document.emplace_back(Paragraph{sformat("{}: {}", op.type, describe_gate(op.validation))});
  }
  return document;
}

Document to_document(const Release& release) {
  Document document{Heading{sformat("Release of {} ({})", release.model, release.device)}};
  append(document, summary_tables(release));
  if (!release.ok()) {
    document.emplace_back(Paragraph{sformat("{}: FAILED; nothing was released", release.model)});
    return document;
  }
  append(document, {Paragraph{"Changes to vitisai_config.json:"}, List{release.config_changes},
                    Paragraph{std::string(kSimulatorOnly)},
                    Paragraph{sformat("{}: RELEASED in {}", release.model, display_path(release.folder))}});
  return document;
}

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_ONLY_SERIALIZE(ReleasedInstance, nodes, results, estimate_us, nodes_us)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_ONLY_SERIALIZE(ReleasedOperator, type, validation, instances, estimates)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_ONLY_SERIALIZE(OutputMatch, name, similarity, passed)

void to_json(nlohmann::json& json, const Release& release) {
  json = {{"ok", release.ok()},
          {"model", release.model},
          {"runner", "sim"},
          {"device", release.device},
          {"operators", release.operators},
          {"least_similarity", release.least_similarity},
          {"outputs", release.outputs},
          {"config_changes", release.config_changes},
          {"diagnostics", release.diagnostics}};
  if (!release.folder.empty()) json["folder"] = release.folder.string();
}

}  // namespace opsmith::report
