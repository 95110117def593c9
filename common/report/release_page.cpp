#include <algorithm>

#include "base/text.h"
#include "report/ascend_release.h"
#include "report/pages.h"
#include "report/pictures.h"

// The sections are those of the report that the vendor's own workflow writes.
namespace opsmith::report {
namespace {

std::string tiling_summary(const aie::Plan& plan) {
  std::int64_t calls = 0;
  for (const aie::Phase& phase : plan.stamps.front().phases) calls += phase.kernel.calls;
  return sformat("{} of 16 cores, {}, {} per core", counted(plan.stamps.size(), "stamp"),
                 counted(plan.stamps.front().phases.size(), "phase"), counted(calls, "call"));
}

Document instance_sections(const ReleasedOperator& op) {
  const std::vector<CaseResult> results = instance_results(op);
  List replaced;
  for (const ReleasedInstance& instance : op.instances) replaced.items.push_back(join(instance.nodes));
  Document sections{Paragraph{"It replaces these nodes:"}, replaced,
                    Paragraph{"On the tensors that it gets in the model:"}, case_table(results)};
  if (std::ranges::any_of(results, is_judged)) sections.emplace_back(error_picture(results));
  sections.emplace_back(Paragraph{
      sformat("On its own tests, {}. {}", tally(op.validation.cases), describe_gate(op.validation))});
  return sections;
}

Document operator_results(const ReleasedOperator& op) {
  const std::vector<CaseResult> results = instance_results(op);
  double difference = 0;
  for (const CaseResult& result : results)
    difference = std::max(difference, result.verdict.amd.largest_difference);
  const List facts{
      {"Status: ready for integration",
       op.validation.ran_on.runner == Runner::Sim ? "Compilation: for the simulator only"
                                                  : "Compilation: with Vitis AI",
       "Largest difference in the model: " +
           (std::ranges::any_of(results, is_judged) ? sformat("{:.3g}", difference) : "withheld"),
       sformat("Tiling, for the largest instance: {}", tiling_summary(op.estimates.back().plan)),
       sformat("Directory: custom_ops/{}", op.validation.name)}};
  Document document{Heading{op.type, 3}, facts};
  append(document, instance_sections(op));
  return document;
}

Document performance_of(const Release& release) {
  Table totals{.header = {"operator", "instances", "estimate us", "node by node us", "speed-up"}};
  Document details;
  for (const ReleasedOperator& op : release.operators) {
    double estimate_us = 0;
    double nodes_us = 0;
    for (const ReleasedInstance& instance : op.instances) {
      estimate_us += instance.estimate_us;
      nodes_us += instance.nodes_us;
    }
    totals.rows.push_back({op.type, sformat("{}", op.instances.size()), sformat("{:.1f}", estimate_us),
                           sformat("{:.1f}", nodes_us), sformat("{:.2f}x", nodes_us / estimate_us)});
    append(details, {Heading{op.type, 3}, estimate_table(op.estimates)});
    append(details, performance_pictures(op.estimates));
  }
  Document document{
      Paragraph{"These times are estimates, for the replaced nodes only. Node by node, each is granted the "
                "NPU's full DDR rate, even one that would fall back to the CPU. Times measured on a board, "
                "if any, are in the summary."},
      totals};
  append(document, details);
  return document;
}

Block issues_of(const Release& release) {
  if (release.diagnostics.empty()) return Paragraph{"None."};
  Table table{.header = {"rule", "issue", "where", "resolution"}};
  for (const Diagnostic& each : release.diagnostics)
    table.rows.push_back({each.rule, each.what, each.where, each.fix});
  return table;
}

/// The title and the summary. `verification` says what the release ran on.
Document page_opening(const Release& release, std::string_view verification) {
  Document page{
      Heading{sformat("Release of {}", release.model)}, Heading{"Summary", 2},
      Paragraph{sformat("Released with {}, for {}. {} {}", counted(release.operators.size(), "operator"),
                        release.device, verification, describe_inputs(release))}};
  append(page, summary_tables(release));
  return page;
}

}  // namespace

Document release_page(const Release& release) {
  Document page = page_opening(release, describe_verification(release));
  page.insert(page.end(), release.partitions.begin(), release.partitions.end());

  page.emplace_back(Heading{"Per-Op Results", 2});
  for (const ReleasedOperator& op : release.operators) append(page, operator_results(op));
  append(
      page,
      {Heading{"Integration", 2},
       Paragraph{
           "The stitched model is model.onnx. It ran from this folder's own files, with the accuracy in the "
           "summary. Changes to vitisai_config.json:"},
       List{release.config_changes}, Heading{"Performance", 2}});
  append(page, performance_of(release));
  append(page, {Heading{"Issues & Resolutions", 2}, issues_of(release)});
  return page;
}

Document release_page(const AscendRelease& release) {
  Document page = page_opening(release, kHostModelOnly);
  page.emplace_back(Heading{"Per-Op Results", 2});
  for (const ReleasedOperator& op : release.operators) {
    page.emplace_back(Heading{op.type, 3});
    append(page, instance_sections(op));
  }
  append(page, {Heading{"Integration", 2}, List{release.contents}, Heading{"Issues & Resolutions", 2},
                issues_of(release)});
  return page;
}

}  // namespace opsmith::report
