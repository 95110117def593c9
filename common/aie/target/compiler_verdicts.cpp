#include "aie/target/aie_target.h"

#include <algorithm>

#include "aie/vitis/cpu_reasons.h"
#include "graph/surgery/region.h"

namespace opsmith::aie {
namespace {

/// A reason without a layer's name is about all nodes of its type.
bool is_about(const vitis::CpuReason& reason, const graph::Node& node) {
  if (reason.layer.empty()) return node.op_type == reason.op_type;
  return node.name == reason.layer || std::ranges::count(node.outputs, reason.layer) > 0;
}

}  // namespace

void AieTarget::add_compiler_verdicts(const fs::path& log, report::ScanReport& report) const {
  std::vector<report::CompilerVerdict>& verdicts = report.compiler.emplace();
  const std::vector<graph::Node>& nodes = report.model.nodes();
  const auto has_verdict = [&](graph::NodeIndex index) {
    return std::ranges::any_of(verdicts, [&](const auto& each) { return each.node == index; });
  };
  for (const vitis::CpuReason& reason : vitis::read_cpu_reasons(log)) {
    const std::string text = reason.message.empty() ? "no reason given" : reason.message;
    if (std::ranges::none_of(nodes, [&](const graph::Node& node) { return is_about(reason, node); }))
      verdicts.push_back({.name = reason.layer, .type = reason.op_type, .cpu_because = text});
    for (graph::NodeIndex index = 0; index < nodes.size(); ++index) {
      if (is_about(reason, nodes[index]) && !has_verdict(index))
        verdicts.push_back({.node = index, .cpu_because = text});
    }
  }
  if (verdicts.empty()) {
    report.diagnostics.push_back(
        {.rule = "SCN002",
         .severity = Severity::Warning,
         .where = display_path(log),
         .what = "this has no \"CPU because\" reason: either nothing fell back, or it is not the compiler's",
         .fix = "name the compile's log, or its cache folder, made with \"keep_outputs\": true"});
  }
  for (graph::NodeIndex index = 0; index < nodes.size(); ++index) {
    if (report.scan.nodes[index].place == scan::Place::Cpu && !has_verdict(index))
      verdicts.push_back({.node = index});
  }
  std::vector<graph::NodeIndex> named;
  for (const report::CompilerVerdict& verdict : verdicts) {
    if (verdict.node) named.push_back(*verdict.node);
  }
  const std::vector<std::string> words = graph::node_words(report.model, named);
  auto word = words.begin();
  for (report::CompilerVerdict& verdict : verdicts) {
    if (!verdict.node) continue;
    verdict.name = *word++;
    verdict.type = graph::qualified_type(nodes[*verdict.node]);
  }
}

}  // namespace opsmith::aie
