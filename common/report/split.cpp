#include "report/split.h"

#include <nlohmann/json.hpp>

#include "base/text.h"

namespace opsmith::report {
namespace {

Table step_table(const Split& split) {
  Table table{.header = {"step", "family", "reads", "writes", "phases", "DDR bytes", "estimate us"}};
  for (const SplitStep& step : split.steps) {
    table.rows.push_back({sformat("{}", table.rows.size() + 1), step.family, join(step.reads), step.writes,
                          sformat("{}", step.phases), sformat("{}", step.ddr_bytes),
                          sformat("{:.1f}", step.estimate_us)});
  }
  return table;
}

Verbatim step_formulas(const Split& split) {
  std::vector<std::string> lines;
  for (std::size_t index = 0; index < split.steps.size(); ++index) {
    const std::string number = sformat("{}: ", index + 1);
    lines.push_back(number + join(split.steps[index].computes, "\n" + std::string(number.size(), ' ')));
  }
  return {join(lines, "\n")};
}

}  // namespace

Document split_section(const Split& split) {
  return {
      Paragraph{sformat("At {}, {} ({}), on {}:", split.shapes_from, join(split.inputs), split.device,
                        counted(split.stamps, "stamp"))},
      step_table(split), step_formulas(split),
      Paragraph{sformat("Estimates: {:.1f} us in all{}; the floor is {:.1f} us, and node by node {:.1f} us.",
                        split.estimate_us, split.counts_kernels ? "" : " without the kernels' own time",
                        split.floor_us, split.nodes_us)}};
}

Document to_document(const Split& split) {
  Document document{Heading{sformat("How {} would be split; nothing was written or measured", split.name)}};
  append(document, split_section(split));
  return document;
}

void to_json(nlohmann::json& json, const Split& split) {
  json = {{"ok", split.ok()},
          {"name", split.name},
          {"device", split.device},
          {"inputs", split.inputs},
          {"shapes_from", split.shapes_from},
          {"stamps", split.stamps},
          {"steps", nlohmann::json::array()},
          {"estimate_us", split.estimate_us},
          {"floor_us", split.floor_us},
          {"nodes_us", split.nodes_us},
          {"diagnostics", split.diagnostics}};
  for (const SplitStep& step : split.steps) {
    json["steps"].push_back({{"family", step.family},
                             {"function", step.function},
                             {"computes", step.computes},
                             {"reads", step.reads},
                             {"writes", step.writes},
                             {"phases", step.phases},
                             {"ddr_bytes", step.ddr_bytes},
                             {"estimate_us", step.estimate_us}});
  }
}

}  // namespace opsmith::report
