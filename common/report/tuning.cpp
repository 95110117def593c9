#include "report/tuning.h"

#include <nlohmann/json.hpp>

#include "base/text.h"
#include "report/cells.h"

namespace opsmith::report {
namespace {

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
