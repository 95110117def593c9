#include "report/two_paths.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <nlohmann/json.hpp>

#include "base/text.h"
#include "report/cells.h"

namespace opsmith::report {
namespace {

using AscendCases = std::vector<AscendCaseProfile>;

Table ascend_estimate_table(const AscendCases& cases) {
  Table table{
      .header = {"case", "inputs", "dtype", "cores", "UB bytes", "estimate us", "floor us", "bound by"}};
  for (const AscendCaseProfile& each : cases) {
    const AscendEstimate& estimate = each.estimate;
    table.rows.push_back({each.name, shapes_cell(each.input_shapes), std::string(name_of(each.dtype)),
                          sformat("{}", estimate.cores), sformat("{}", estimate.ub_bytes),
                          sformat("{:.1f}", estimate.us), sformat("{:.2f}", estimate.floor_us),
                          estimate.bottleneck});
  }
  return table;
}

double speedup_of(const AscendCaseProfile& each) {
  return each.measured.value().speedup();
}

double geometric_mean_speedup(const AscendCases& measured) {
  double logarithms = 0;
  for (const AscendCaseProfile& each : measured) logarithms += std::log(speedup_of(each));
  return std::exp(logarithms / static_cast<double>(measured.size()));
}

std::size_t count_faster(const AscendCases& measured) {
  return std::ranges::count_if(measured, [](const auto& each) { return speedup_of(each) > 1; });
}

Table speedup_summary(const AscendCases& measured) {
  std::map<std::string, AscendCases> groups{{"all", measured}};
  for (const AscendCaseProfile& each : measured) groups[std::string(name_of(each.dtype))].push_back(each);
  Table table{.header = {"DType", "Cases", "Faster", "Speedup (geometric mean)"}};
  for (const auto& [name, group] : groups) {
    table.rows.push_back({name, sformat("{}", group.size()), sformat("{}", count_faster(group)),
                          sformat("{:.2f}", geometric_mean_speedup(group))});
  }
  return table;
}

List conclusions_from(const AscendCases& measured) {
  const auto [worst, best] = std::ranges::minmax(measured, {}, speedup_of);
  const auto over_estimate = [](const AscendCaseProfile& each) {
    return each.measured.value().custom_us / each.estimate.us;
  };
  const auto [lowest, highest] = std::ranges::minmax(measured, {}, over_estimate);
  return {
      {sformat("The operator is faster than the baseline in {} of {}.", count_faster(measured),
               counted(measured.size(), "case")),
       sformat("Its speedup is highest for {} in {} ({:.2f}), and lowest for {} in {} ({:.2f}).", best.name,
               name_of(best.dtype), speedup_of(best), worst.name, name_of(worst.dtype), speedup_of(worst)),
       sformat("It took {:.2f} to {:.2f} times the estimate.", over_estimate(lowest),
               over_estimate(highest))}};
}

Document two_path_report(const AscendProfile& profile, const AscendCases& measured) {
  Table table{.header = {"Case", "Shape", "DType", "Custom(us)", "Baseline(us)", "Speedup"}};
  for (const AscendCaseProfile& each : measured) {
    const TwoPathTimes& times = each.measured.value();
    table.rows.push_back({each.name, shapes_cell(each.input_shapes), std::string(name_of(each.dtype)),
                          sformat("{:.2f}", times.custom_us), sformat("{:.2f}", times.baseline_us),
                          sformat("{:.2f}", times.speedup())});
  }
  return {Heading{"Measured on a device", 2}, Paragraph{sformat("The baseline is {}.", profile.baseline)},
          table, speedup_summary(measured), conclusions_from(measured)};
}

}  // namespace

Document to_document(const AscendProfile& profile) {
  Document document{Heading{sformat("{}: an estimate, not a measurement ({})", profile.name, profile.device)},
                    ascend_estimate_table(profile.cases), List{profile.assumptions}};
  AscendCases measured = profile.cases;
  std::erase_if(measured, [](const AscendCaseProfile& each) { return !each.measured; });
  if (measured.empty()) {
    document.emplace_back(Paragraph{sformat(
        "To measure it against {}, run profile_npu.py of {} on a device, and give --measured (MEASURED=) the "
        "folder that it writes.",
        profile.baseline, display_path(profile.device_folder))});
  } else {
    append(document, two_path_report(profile, measured));
  }
  return document;
}

void to_json(nlohmann::json& json, const AscendProfile& profile) {
  json = {{"ok", profile.ok()},
          {"name", profile.name},
          {"target", "ascend"},
          {"device", profile.device},
          {"assumptions", profile.assumptions},
          {"baseline", profile.baseline},
          {"device_folder", profile.device_folder.string()},
          {"cases", nlohmann::json::array()},
          {"diagnostics", profile.diagnostics}};
  for (const AscendCaseProfile& each : profile.cases) {
    nlohmann::json entry{{"name", each.name},
                         {"input_shapes", each.input_shapes},
                         {"dtype", each.dtype},
                         {"estimate_us", each.estimate.us},
                         {"floor_us", each.estimate.floor_us},
                         {"bottleneck", each.estimate.bottleneck},
                         {"cores", each.estimate.cores},
                         {"ub_bytes", each.estimate.ub_bytes}};
    if (each.measured) {
      entry.update({{"measured_us", each.measured->custom_us},
                    {"baseline_us", each.measured->baseline_us},
                    {"speedup", each.measured->speedup()}});
    }
    json["cases"].push_back(entry);
  }
}

}  // namespace opsmith::report
