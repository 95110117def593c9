#include "report/profile.h"

#include <nlohmann/json.hpp>

#include "aie/cost/busiest.h"
#include "base/text.h"

namespace opsmith::report {
namespace {

constexpr std::size_t kMostAdviceShown = 5;

double speed_up(const CaseProfile& profile) {
  return profile.nodes_us / profile.estimate_us;
}

bool has_measured(const std::vector<CaseProfile>& cases) {
  return std::ranges::any_of(cases, [](const CaseProfile& each) { return each.measured_us.has_value(); });
}

/// Those of the first stamp, each with its busiest core's mean call.
nlohmann::json phases_of(const CaseProfile& profile) {
  nlohmann::json phases = nlohmann::json::array();
  for (const aie::Phase& phase : profile.plan.stamps.front().phases) {
    const double cycles = aie::busiest_core_cycles(profile.work.front().at(phases.size()));
    phases.push_back({{"function", phase.kernel.function},
                      {"calls", phase.kernel.calls},
                      {"cycles_per_call", cycles / phase.kernel.calls}});
  }
  return phases;
}

}  // namespace

Table estimate_table(const std::vector<CaseProfile>& cases) {
  Table table{.header = {"case", "output", "estimate us", "floor us", "of floor", "bottleneck",
                         "node by node us", "speed-up"}};
  for (const CaseProfile& each : cases) {
    table.rows.push_back({each.name, opsmith::to_text(each.shape), sformat("{:.1f}", each.estimate_us),
                          sformat("{:.1f}", each.floor.us()),
                          sformat("{:.0f}%", 100 * each.floor.us() / each.estimate_us), each.bottleneck,
                          sformat("{:.1f}", each.nodes_us), sformat("{:.2f}x", speed_up(each))});
  }
  if (!has_measured(cases)) return table;
  table.header.insert(table.header.begin() + 2, "measured us");
  for (std::size_t row = 0; row < cases.size(); ++row)
    table.rows[row].insert(table.rows[row].begin() + 2, time_cell(cases[row].measured_us));
  return table;
}

Document to_document(const Profile& profile) {
  Document document{Heading{sformat(
      "Estimated times of {} ({}); {}", profile.name, profile.device,
      has_measured(profile.cases) ? "only \"measured us\" is from the board" : "nothing here was measured")}};
  if (profile.cases.empty()) return document;
  document.emplace_back(estimate_table(profile.cases));
  document.emplace_back(
      Paragraph{"The floor moves each tensor once at DDR's full rate. Node by node, each of the "
                "spec's nodes is granted its own floor."});

  const CaseProfile& largest = profile.cases.back();
  List advice;
  for (const aie::Advice& each : largest.advice) {
    if (advice.items.size() == kMostAdviceShown) break;
    advice.items.push_back(sformat("up to {:.1f} us, {}: {}", each.saving_us, each.topic, each.text));
  }
  if (advice.items.empty()) advice.items.emplace_back("nothing would gain as much as 1%");
  append(document, {Heading{sformat("Advice, for the case {}", largest.name), 2}, advice});
  return document;
}

void to_json(nlohmann::json& json, const CaseProfile& profile) {
  json = {{"name", profile.name},
          {"input_shapes", profile.input_shapes},
          {"shape", profile.shape},
          {"estimate_us", profile.estimate_us},
          {"floor_us", profile.floor.us()},
          {"share_of_floor", profile.floor.us() / profile.estimate_us},
          {"nodes_us", profile.nodes_us},
          {"speed_up", speed_up(profile)},
          {"bottleneck", profile.bottleneck},
          {"phases", phases_of(profile)},
          {"advice", nlohmann::json::array()}};
  if (profile.measured_us) json["measured_us"] = *profile.measured_us;
  for (const aie::Advice& each : profile.advice) {
    json["advice"].push_back({{"topic", each.topic}, {"text", each.text}, {"saving_us", each.saving_us}});
  }
}

void to_json(nlohmann::json& json, const Profile& profile) {
  json = {{"ok", profile.ok()}, {"name", profile.name},   {"device", profile.device},
          {"estimated", true},  {"cases", profile.cases}, {"diagnostics", profile.diagnostics}};
}

}  // namespace opsmith::report
