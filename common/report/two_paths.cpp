#include "report/two_paths.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "base/text.h"
#include "report/cells.h"

namespace opsmith::report {
namespace {

using Cases = std::vector<CaseProfile>;

double speedup_of(const CaseProfile& each) {
  return each.baseline_us.value() / each.measured_us.value();
}

double geometric_mean_speedup(const Cases& measured) {
  double logarithms = 0;
  for (const CaseProfile& each : measured) logarithms += std::log(speedup_of(each));
  return std::exp(logarithms / static_cast<double>(measured.size()));
}

std::size_t count_faster(const Cases& measured) {
  return std::ranges::count_if(measured, [](const auto& each) { return speedup_of(each) > 1; });
}

Table speedup_summary(const Cases& measured) {
  std::map<std::string, Cases> groups{{"all", measured}};
  for (const CaseProfile& each : measured) groups[std::string(name_of(each.dtype.value()))].push_back(each);
  Table table{.header = {"DType", "Cases", "Faster", "Speedup (geometric mean)"}};
  for (const auto& [name, group] : groups) {
    table.rows.push_back({name, sformat("{}", group.size()), sformat("{}", count_faster(group)),
                          sformat("{:.2f}", geometric_mean_speedup(group))});
  }
  return table;
}

List conclusions_from(const Cases& measured) {
  const auto [worst, best] = std::ranges::minmax(measured, {}, speedup_of);
  const auto over_estimate = [](const CaseProfile& each) {
    return each.measured_us.value() / each.estimate_us;
  };
  const auto [lowest, highest] = std::ranges::minmax(measured, {}, over_estimate);
  return {{sformat("The operator is faster than the baseline in {} of {}.", count_faster(measured),
                   counted(measured.size(), "case")),
           sformat("Its speedup is highest for {} in {} ({:.2f}), and lowest for {} in {} ({:.2f}).",
                   best.name, name_of(best.dtype.value()), speedup_of(best), worst.name,
                   name_of(worst.dtype.value()), speedup_of(worst)),
           sformat("It took {:.2f} to {:.2f} times the estimate.", over_estimate(lowest),
                   over_estimate(highest))}};
}

}  // namespace

Document two_path_report(const Profile& profile) {
  Cases measured = profile.cases;
  std::erase_if(measured, [](const CaseProfile& each) { return !each.baseline_us; });
  if (measured.empty()) {
    return {Paragraph{sformat(
        "To measure it against {}, run profile_npu.py of {} on a device, and give --measured (MEASURED=) the "
        "folder that it writes.",
        profile.baseline, display_path(profile.device_folder))}};
  }
  Table table{.header = {"Case", "Shape", "DType", "Custom(us)", "Baseline(us)", "Speedup"}};
  for (const CaseProfile& each : measured) {
    table.rows.push_back({each.name, shapes_cell(each.input_shapes), std::string(name_of(each.dtype.value())),
                          sformat("{:.2f}", each.measured_us.value()),
                          sformat("{:.2f}", each.baseline_us.value()), sformat("{:.2f}", speedup_of(each))});
  }
  return {Heading{"Measured on a device", 2}, Paragraph{sformat("The baseline is {}.", profile.baseline)},
          table, speedup_summary(measured), conclusions_from(measured)};
}

}  // namespace opsmith::report
