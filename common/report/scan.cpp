#include "report/scan.h"

#include <algorithm>
#include <array>

#include "base/text.h"
#include "graph/analysis/shapes.h"

namespace opsmith::report {
namespace {

using scan::Place;

constexpr std::size_t kMostScanRows = 8;
constexpr std::size_t kMostCandidates = 4;
constexpr std::size_t kMostTypesShown = 4;

std::string size_text(std::int64_t bytes) {
  if (bytes < 1000) return sformat("{} B", bytes);
  const auto size = static_cast<double>(bytes);
  return bytes < 1000000 ? sformat("{:.1f} kB", size / 1e3) : sformat("{:.1f} MB", size / 1e6);
}

/// "Add x2, Erf": the commonest first.
std::string types_text(const graph::Model& model, const std::vector<graph::NodeIndex>& nodes,
                       std::size_t most) {
  std::vector<std::pair<std::string, int>> counts;
  for (const graph::NodeIndex index : nodes) {
    const std::string type = graph::qualified_type(model.nodes()[index]);
    auto entry = std::ranges::find(counts, type, &std::pair<std::string, int>::first);
    if (entry == counts.end()) entry = counts.emplace(entry, type, 0);
    ++entry->second;
  }
  std::ranges::stable_sort(counts, std::greater{}, &std::pair<std::string, int>::second);
  std::vector<std::string> items;
  for (const auto& [type, count] : counts)
    items.push_back(count == 1 ? type : sformat("{} x{}", type, count));
  if (items.size() <= most) return join(items);
  items.resize(most);
  return join(items) + ", ...";
}

void note_left_out(Document& document, std::size_t count) {
  if (count > 0) document.emplace_back(Paragraph{sformat("  ... and {} more; --all shows them", count)});
}

std::string category_text(const scan::Verdict& verdict) {
  return verdict.category ? std::string(name_of(*verdict.category)) : "unknown";
}

Document scan_summary(const ScanReport& report) {
  const auto count = [&](Place place) {
    return std::ranges::count(report.scan.nodes, place, &scan::Verdict::place);
  };
  const auto custom = std::ranges::count(report.scan.nodes, scan::Category::Custom, &scan::Verdict::category);
  Document document{Heading{sformat("{}: a prediction from {} documents, not the compiler's verdict",
                                    report.name, report.documents)},
                    Paragraph{sformat("{}: {} on the NPU{}, {} on the CPU, {} uncertain, {} folded away.",
                                      counted(report.scan.nodes.size(), "node"), count(Place::Npu),
                                      custom > 0 ? sformat(" ({} custom)", custom) : "", count(Place::Cpu),
                                      count(Place::Uncertain), count(Place::Folded))}};
  if (!report.rewritten_already.empty())
    document.emplace_back(
        Paragraph{sformat("That is after these rewrites: {}.", rules_text(report.rewritten_already))});
  if (!report.rewrites.applied.empty()) {
    document.emplace_back(Paragraph{sformat(
        "`rewrite`, which is offload's first step, would leave {} on the CPU and {} uncertain: {}.",
        report.rewrites.after.cpu, report.rewrites.after.uncertain, rules_text(report.rewrites.applied))});
  }
  for (const std::string& note : report.scan.notes) document.emplace_back(Paragraph{note});
  return document;
}

Document fallback_reasons(const ScanReport& report) {
  std::map<std::vector<std::string>, std::vector<graph::NodeIndex>> by_reason;
  for (graph::NodeIndex index = 0; index < report.scan.nodes.size(); ++index) {
    const scan::Verdict& verdict = report.scan.nodes[index];
    if (!verdict.reason) continue;
    by_reason[{std::string(name_of(verdict.place)), category_text(verdict),
               sformat("{}: {}", name_of(*verdict.reason), verdict.detail)}]
        .push_back(index);
  }
  if (by_reason.empty()) return {};
  std::vector<std::pair<std::vector<std::string>, std::vector<graph::NodeIndex>>> groups(by_reason.begin(),
                                                                                         by_reason.end());
  std::ranges::stable_sort(groups, std::greater{}, [](const auto& group) {
    return std::pair(group.first.front() == name_of(Place::Cpu), group.second.size());
  });
  Table table{.header = {"nodes", "place", "category", "reason", "operators"}};
  for (const auto& [cells, nodes] : groups) {
    if (!report.in_full && table.rows.size() == 2 * kMostScanRows) break;
    table.rows.push_back({std::to_string(nodes.size()), cells[0], cells[1], cells[2],
                          types_text(report.model, nodes, report.in_full ? nodes.size() : kMostTypesShown)});
  }
  Document document{Heading{"Predicted off the NPU"}, table};
  note_left_out(document, groups.size() - table.rows.size());
  return document;
}

Document partition_table(const ScanReport& report) {
  const std::vector<scan::Partition>& partitions = report.scan.partitions;
  const auto on_npu = std::ranges::count_if(partitions, &scan::Partition::on_npu);
  // Those with the most work, in the order in which they run.
  std::vector<std::size_t> shown;
  for (std::size_t number = 0; number < partitions.size(); ++number) shown.push_back(number);
  std::ranges::stable_sort(shown, std::greater{}, [&](std::size_t at) { return partitions[at].work_share; });
  if (!report.in_full && shown.size() > kMostScanRows) shown.resize(kMostScanRows);
  std::ranges::sort(shown);

  Table table{.header = {"#", "place", "nodes", "work", "in", "out", "may return to the CPU"}};
  for (const std::size_t number : shown) {
    const scan::Partition& partition = partitions[number];
    table.rows.push_back({std::to_string(number + 1), partition.on_npu ? "npu" : "cpu",
                          std::to_string(partition.nodes.size()),
                          sformat("{:.1f}%", 100 * partition.work_share), size_text(partition.bytes_in),
                          size_text(partition.bytes_out), partition.risk});
  }
  Document document{
      Heading{sformat("Predicted partitions: {} on the NPU, {} on the CPU; {} cross between them", on_npu,
                      std::ssize(partitions) - on_npu, size_text(report.scan.crossing_bytes))}};
  if (partitions.size() > 1) document.emplace_back(table);
  note_left_out(document, partitions.size() > 1 ? partitions.size() - shown.size() : 0);
  if (!report.scan.shape_losses.empty())
    document.emplace_back(Paragraph{"  Work and bytes leave out the tensors that have no static shape."});
  return document;
}

/// The first few, and as many again of those that can be generated.
Document candidate_list(const ScanReport& report, const std::string& title,
                        const std::vector<scan::Candidate>& candidates) {
  if (candidates.empty()) return {};
  Document document{Heading{title}};
  std::array<std::size_t, 2> seen{};
  std::size_t left_out = 0;
  for (const scan::Candidate& candidate : candidates) {
    if (++seen.at(candidate.generatable ? 1 : 0) > kMostCandidates && !report.in_full) {
      ++left_out;
      continue;
    }
    const graph::Region& first = candidate.regions.front();
    document.emplace_back(Verbatim{sformat(
        "  {}, {}, {}: {} -> {}{}\n      {}", size_text(candidate.saved_bytes),
        counted(candidate.regions.size(), "instance"), candidate.generatable ? "can be generated" : "by hand",
        types_text(report.model, first.nodes, report.in_full ? first.nodes.size() : 2 * kMostTypesShown),
        graph::to_text(graph::value_info(report.model, first.outputs.back())),
        candidate.part_of.empty() ? "" : ", inside " + candidate.part_of,
        report.commands.at(candidate.name))});
  }
  note_left_out(document, left_out);
  return document;
}

Document node_table(const ScanReport& report) {
  std::vector<graph::NodeIndex> nodes;
  for (graph::NodeIndex index = 0; index < report.scan.nodes.size(); ++index) nodes.push_back(index);
  const std::vector<std::string> words = graph::node_words(report.model, nodes);
  Table table{.header = {"place", "operator", "node", "reason"}};
  for (const graph::NodeIndex index : nodes) {
    const scan::Verdict& verdict = report.scan.nodes[index];
    table.rows.push_back({std::string(name_of(verdict.place)),
                          graph::qualified_type(report.model.nodes()[index]), quote(words[index]),
                          verdict.detail});
  }
  return {Heading{"All nodes"}, table};
}

Document compiler_table(const ScanReport& report) {
  if (!report.compiler || report.compiler->empty()) return {};
  Table table{.header = {"node", "type", "the compiler: CPU because", "our prediction"}};
  for (const CompilerVerdict& each : *report.compiler) {
    std::string prediction = "no such node";
    if (each.node) {
      const scan::Verdict& ours = report.scan.nodes[*each.node];
      prediction = sformat("{}{}{}", name_of(ours.place), ours.detail.empty() ? "" : ": ", ours.detail);
    }
    table.rows.push_back(
        {each.name, each.type, each.cpu_because.empty() ? "-" : each.cpu_because, prediction});
  }
  return {Heading{"The compiler's own reasons", 2}, table};
}

}  // namespace

Document to_document(const ScanReport& report) {
  Document document = scan_summary(report);
  append(document, fallback_reasons(report));
  if (report.scan.free_dimensions.empty()) append(document, partition_table(report));
  append(document,
         candidate_list(report, "Custom operators for the CPU's nodes, by the bytes they read and write",
                        report.scan.fallbacks));
  append(document,
         candidate_list(report, "Chains whose values 16 bits cannot hold, each of which must be one operator",
                        report.scan.chains));
  append(document, candidate_list(report, "Fusion candidates, by the estimated DDR traffic saved",
                                  report.scan.fusions));
  append(document,
         candidate_list(report, "Fusion candidates around matmuls, which may hold nodes of those above",
                        report.scan.blocks));
  append(document, compiler_table(report));
  if (report.in_full) append(document, node_table(report));
  if (report.estimate) {
    append(document, {Heading{"The whole model"}, parts_table(*report.estimate),
                      Paragraph{sformat("{}: {} `offload`", report.name, describe(*report.estimate))}});
  }
  return document;
}

}  // namespace opsmith::report
