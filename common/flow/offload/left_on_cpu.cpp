#include "flow/offload/left_on_cpu.h"

#include <algorithm>

#include "base/text.h"
#include "graph/analysis/shapes.h"
#include "scan/tensors.h"

namespace opsmith::flow {
namespace {

/// Why no operator can stand in for the node, if none can.
std::optional<std::string> incurable_because(const graph::Model& model, const graph::Node& node,
                                             scan::Reason cause) {
  constexpr const char* kDynamic = "their shapes are not static, and a custom operator's must be";
  if (cause == scan::Reason::DynamicShape) return kDynamic;
  std::optional<std::string> reason;
  for (const auto* tensors : {&node.inputs, &node.outputs}) {
    for (const std::string& tensor : *tensors) {
      // Constants such as shapes and axes stay in a spec, and never reach a core.
      if (tensor.empty() || graph::is_constant(model, tensor)) continue;
      const std::optional<TensorType> type = graph::static_type(model, tensor);
      if (!type) return kDynamic;
      if (size_of(type->dtype) > 4)
        reason = sformat("they work on {}, which a core lacks", name_of(type->dtype));
    }
  }
  return reason;
}

std::string why_not_taken(const graph::Node& node, scan::Reason cause) {
  const bool is_bracket = scan::is_quantize(node) || scan::is_dequantize(node);
  return sformat("off the NPU ({}), and {}", scan::name_of(cause),
                 is_bracket ? "on their own they are taken only if --ops names them"
                            : "the generator does not take them");
}

}  // namespace

std::vector<report::LeftOnCpu> left_on_cpu(const graph::Model& model, const scan::Scan& scan,
                                           const std::set<graph::NodeIndex>& replaced) {
  std::vector<report::LeftOnCpu> groups;
  for (graph::NodeIndex index = 0; index < scan.nodes.size(); ++index) {
    const scan::Verdict& verdict = scan.nodes[index];
    if (verdict.place != scan::Place::Cpu || replaced.contains(index)) continue;
    const graph::Node& node = model.nodes()[index];
    const std::optional<std::string> incurable = incurable_because(model, node, verdict.reason.value());
    const std::string reason = incurable.value_or(why_not_taken(node, verdict.reason.value()));
    auto group = std::ranges::find(groups, reason, &report::LeftOnCpu::reason);
    if (group == groups.end()) {
      group = groups.insert(
          group,
          {.reason = reason, .curable = !incurable, .example = graph::node_words(model, {index}).front()});
    }
    ++group->op_types[graph::qualified_type(node)];
  }
  std::ranges::stable_sort(groups, std::greater{}, &report::LeftOnCpu::nodes);
  return groups;
}

Diagnostics explain_left(const graph::Model& model, const std::vector<report::LeftOnCpu>& left) {
  std::size_t curable = 0;
  std::size_t incurable = 0;
  std::set<std::string> types;
  for (const report::LeftOnCpu& group : left) {
    (group.curable ? curable : incurable) += group.nodes();
    for (const auto& [type, count] : group.op_types) {
      if (group.curable) types.insert(type);
    }
  }

  Diagnostics diagnostics;
  if (curable > 0) {
    diagnostics.push_back(
        {.rule = "OFF001",
         .where = model.origin(),
         .what =
             sformat("no operator was generated for {} ({})", counted(curable, "fallback node"), join(types)),
         .fix = "say with --ops which nodes to take, or, if the generator refuses them, write an operator "
                "with `new-op NAME --model MODEL --nodes NODE --by-hand` and offload again"});
  }
  if (incurable > 0) {
    diagnostics.push_back(
        {.rule = "OFF002",
         .where = model.origin(),
         .what = sformat("no custom operator can take {}, because of shapes or types",
                         counted(incurable, "fallback node")),
         .fix = "export the model with static shapes and 32-bit types (`scan` gives each node's "
                "reason), or say with --ops which nodes to take"});
  }
  return diagnostics;
}

}  // namespace opsmith::flow
