#include "report/offload.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "base/text.h"

namespace opsmith::report {
namespace {

constexpr std::size_t kLongestShortList = 6;

std::string_view phase_status(const PhaseResult& phase) {
  return std::to_array({"skipped", "done", "failed"}).at(static_cast<int>(phase.status));
}

std::string short_list(std::vector<std::string> items, std::string_view separator) {
  if (items.size() > kLongestShortList) {
    const std::size_t more = items.size() - kLongestShortList;
    items.resize(kLongestShortList);
    items.push_back(sformat("and {} more", more));
  }
  return join(items, separator);
}

std::string_view operator_status(const Offload& offload, const OffloadedOperator& op) {
  if (op.failed_in) return "failed";
  return offload.is_released() ? "released" : "not released";
}

Table phase_table(const Offload& offload) {
  Table table{.header = {"phase", "result", "seconds", "what happened"}};
  for (int index = 0; index < kPhaseCount; ++index) {
    const PhaseResult& phase = offload.phases.at(index);
    table.rows.push_back({std::string(name_of(static_cast<Phase>(index))), std::string(phase_status(phase)),
                          sformat("{:.1f}", phase.seconds), phase.detail});
  }
  return table;
}

Table offloaded_table(const Offload& offload) {
  Table table{.header = {"operator", "taken as", "nodes", "instances", "result"}};
  for (const OffloadedOperator& op : offload.operators) {
    const std::string result =
        op.failed_in ? sformat("FAILED in {}: {}", name_of(*op.failed_in), op.reason)
                     : sformat("{}{}", operator_status(offload, op), op.reused ? ", as it was in ops/" : "");
    table.rows.push_back(
        {op.name, op.origin, short_list(op.op_types, " "), sformat("{}", op.instances), result});
  }
  return table;
}

List left_list(const Offload& offload) {
  List list;
  for (const LeftOnCpu& group : offload.left) {
    std::vector<std::pair<std::string, std::size_t>> counts(group.op_types.begin(), group.op_types.end());
    std::ranges::stable_sort(counts, std::greater{}, [](const auto& count) { return count.second; });
    std::vector<std::string> types;
    for (const auto& [type, count] : counts) types.push_back(sformat("{} {}", count, type));
    list.items.push_back(
        sformat("{}: {}; for example {}", short_list(types, ", "), group.reason, quote(group.example)));
  }
  return list;
}

std::string offload_verdict(const Offload& offload) {
  if (offload.operators.empty() && offload.left.empty())
    return "nothing to offload; no node is predicted to fall back to the CPU, and nothing was changed";
  const auto failed =
      std::ranges::count_if(offload.operators, [](const auto& op) { return op.failed_in.has_value(); });
  std::size_t left = 0;
  for (const LeftOnCpu& group : offload.left) left += group.nodes();
  std::string verdict = offload.is_released()
                            ? counted(offload.release->operators.size(), "operator") + " released"
                            : "nothing was released";
  if (failed > 0) verdict += sformat("; {} failed", counted(failed, "operator"));
  if (left > 0) verdict += sformat("; {} left on the CPU", counted(left, "node"));
  return sformat("{}; {}", offload.ok() ? "DONE" : "INCOMPLETE", verdict);
}

}  // namespace

std::string_view name_of(Phase phase) {
  return std::to_array(
             {"extract", "generate", "compile", "simulate", "optimise", "stitch", "verify", "report"})
      .at(static_cast<int>(phase));
}

std::size_t LeftOnCpu::nodes() const {
  std::size_t total = 0;
  for (const auto& [type, count] : op_types) total += count;
  return total;
}

Document to_document(const Offload& offload) {
  Document document{Heading{sformat("Offload of {} ({})", offload.model, offload.device)},
                    phase_table(offload)};
  if (!offload.operators.empty()) append(document, {Heading{"Operators", 2}, offloaded_table(offload)});
  if (!offload.left.empty())
    append(document, {Heading{"Predicted to stay on the CPU", 2}, left_list(offload)});
  if (offload.release) {
    Document release = to_document(*offload.release);
    std::get<Heading>(release.front()).level = 2;
    append(document, release);
  }
  append(document,
         {Heading{"Result", 2}, Paragraph{sformat("{}: {}", offload.model, offload_verdict(offload))}});
  return document;
}

void to_json(nlohmann::json& json, const Offload& offload) {
  json = {{"ok", offload.ok()},
          {"model", offload.model},
          {"device", offload.device},
          {"operators", nlohmann::json::array()},
          {"left_on_cpu", nlohmann::json::array()},
          {"report", offload.report_file.string()},
          {"diagnostics", offload.diagnostics}};
  for (int index = 0; index < kPhaseCount; ++index) {
    const PhaseResult& phase = offload.phases.at(index);
    json["phases"].push_back({{"name", name_of(static_cast<Phase>(index))},
                              {"status", phase_status(phase)},
                              {"detail", phase.detail},
                              {"seconds", phase.seconds}});
  }
  for (const OffloadedOperator& op : offload.operators) {
    nlohmann::json entry{{"name", op.name},         {"origin", op.origin},
                         {"op_types", op.op_types}, {"instances", op.instances},
                         {"reused", op.reused},     {"status", operator_status(offload, op)}};
    if (op.failed_in) entry.update({{"failed_in", name_of(*op.failed_in)}, {"reason", op.reason}});
    json["operators"].push_back(entry);
  }
  for (const LeftOnCpu& group : offload.left) {
    json["left_on_cpu"].push_back({{"reason", group.reason},
                                   {"curable", group.curable},
                                   {"nodes", group.nodes()},
                                   {"op_types", group.op_types},
                                   {"example", group.example}});
  }
  if (offload.release) json["release"] = *offload.release;
}

}  // namespace opsmith::report
