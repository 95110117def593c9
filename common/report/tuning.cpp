#include "report/tuning.h"

#include <nlohmann/json.hpp>

#include "aie/cost/busiest.h"
#include "base/text.h"
#include "report/cells.h"

namespace opsmith::report {
namespace {

/// What explains a plan's time, by name. All but the stamps are of the slowest stamp.
std::vector<std::pair<std::string, std::string>> plan_traits(const CaseProfile& profile) {
  const aie::StampTimeline& slowest = profile.timeline.slowest();
  const aie::Stamp& stamp = *std::ranges::find(profile.plan.stamps, slowest.stamp, &aie::Stamp::index);
  std::int64_t calls = 0;
  for (const aie::Phase& phase : stamp.phases) calls += phase.kernel.calls;
  const double ddr_us = slowest.ddr_burst_bytes * profile.plan.device.stamps / profile.floor.bytes_per_us;
  return {{"stamps", std::to_string(profile.plan.stamps.size())},
          {"phases", std::to_string(stamp.phases.size())},
          {"calls per core", std::to_string(calls)},
          {"DDR channels",
           std::to_string(std::ranges::count(slowest.lanes, aie::Lane::Kind::DdrChannel, &aie::Lane::kind))},
          {"DDR busy", sformat("{:.1f} us", ddr_us)},
          {"DDR idle", sformat("{:.1f} us", slowest.total_us - ddr_us)},
          {"compute", sformat("{:.1f} us", aie::busiest_lane_us(slowest, aie::Lane::Kind::Core))},
          {"bottleneck", profile.bottleneck}};
}

std::string knobs_cell(const project::Knobs& knobs) {
  return knobs.empty() ? "the defaults" : project::knobs_text(knobs);
}

Table tuning_table(const std::vector<TunedShape>& shapes) {
  Table table{
      .header = {"case", "inputs", "before us", "after us", "floor us", "speed-up", "plans", "knobs"}};
  for (const TunedShape& each : shapes) {
    table.rows.push_back({each.name, shapes_cell(each.input_shapes), sformat("{:.1f}", each.before_us),
                          sformat("{:.1f}", each.after_us), sformat("{:.1f}", each.floor_us),
                          sformat("{:.2f}x", each.before_us / each.after_us),
                          std::to_string(each.effort.candidates), knobs_cell(each.knobs)});
  }
  return table;
}

Table measured_knobs_table(const std::vector<TunedShape>& shapes) {
  Table table{.header = {"case", "measured us", "estimate us", "knobs"}};
  for (const TunedShape& shape : shapes) {
    for (const MeasuredKnobs& each : shape.measured) {
      table.rows.push_back(
          {shape.name, time_cell(each.measured_us), time_cell(each.estimate_us), knobs_cell(each.knobs)});
    }
  }
  return table;
}

nlohmann::json knobs_json(const project::Knobs& knobs) {
  nlohmann::json json = nlohmann::json::object();
  for (const auto& [name, value] : knobs) std::visit([&](const auto& each) { json[name] = each; }, value);
  return json;
}

nlohmann::json tuned_shape_json(const TunedShape& shape) {
  nlohmann::json rejected = nlohmann::json::array();
  for (const RejectedKnobs& each : shape.rejected)
    rejected.push_back({{"knobs", knobs_json(each.knobs)}, {"reason", each.reason}});
  nlohmann::json measured = nlohmann::json::array();
  for (const MeasuredKnobs& each : shape.measured) {
    measured.push_back({{"knobs", knobs_json(each.knobs)},
                        {"estimate_us", each.estimate_us},
                        {"measured_us", each.measured_us}});
  }
  return {{"name", shape.name},
          {"input_shapes", shape.input_shapes},
          {"before_us", shape.before_us},
          {"after_us", shape.after_us},
          {"floor_us", shape.floor_us},
          {"knobs", knobs_json(shape.knobs)},
          {"why", shape.why},
          {"rejected", rejected},
          {"measured", measured},
          {"candidates", shape.effort.candidates},
          {"dropped_by_rules", shape.effort.dropped},
          {"search_seconds", shape.effort.seconds}};
}

}  // namespace

std::vector<std::string> plan_changes(const CaseProfile& before, const CaseProfile& after) {
  const auto old_traits = plan_traits(before);
  const auto new_traits = plan_traits(after);
  std::vector<std::string> changes;
  for (std::size_t index = 0; index < old_traits.size(); ++index) {
    const auto& [name, was] = old_traits[index];
    const std::string& is = new_traits[index].second;
    if (was != is) changes.push_back(sformat("{} {} -> {}", name, was, is));
  }
  return changes;
}

Document to_document(const Tuning& tuning) {
  const Table measured = measured_knobs_table(tuning.shapes);
  Document document{
      Heading{sformat("Tuning of {} ({}); all times are estimates{}", tuning.name, tuning.device,
                      measured.rows.empty() ? "" : " but \"measured us\", from the board")}};
  if (!tuning.shapes.empty()) document.emplace_back(tuning_table(tuning.shapes));
  if (!measured.rows.empty()) document.emplace_back(measured);
  List remarks;
  for (const TunedShape& shape : tuning.shapes) {
    if (!shape.why.empty()) remarks.items.push_back(sformat("{} won by: {}", shape.name, join(shape.why)));
    for (const RejectedKnobs& each : shape.rejected) {
      remarks.items.push_back(
          sformat("{} does not get {}: {}", shape.name, project::knobs_text(each.knobs), each.reason));
    }
  }
  if (!remarks.items.empty()) document.emplace_back(remarks);
  document.emplace_back(Paragraph{tuning.changed_file.empty() ? "No file was changed."
                                                              : sformat("Updated {}.", tuning.changed_file)});
  return document;
}

void to_json(nlohmann::json& json, const Tuning& tuning) {
  json = {{"ok", tuning.ok()},
          {"name", tuning.name},
          {"device", tuning.device},
          {"estimated", true},
          {"changed", !tuning.changed_file.empty()},
          {"cases", nlohmann::json::array()},
          {"diagnostics", tuning.diagnostics}};
  for (const TunedShape& shape : tuning.shapes) json["cases"].push_back(tuned_shape_json(shape));
}

}  // namespace opsmith::report
