#include "target/placement.h"

#include <algorithm>

#include "base/text.h"
#include "graph/analysis/shapes.h"
#include "graph/surgery/rounded_form.h"
#include "scan/tensors.h"

namespace opsmith {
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
      if (type->dtype == DType::Float64) reason = "they work on float64, which a core lacks";
    }
  }
  return reason;
}

/// Whether an adapter has put it before a custom node, after which its result is then named, to work in
/// float64.
bool splits_operand(const graph::Model& model, const scan::Scan& scan, graph::NodeIndex index) {
  const graph::Node& node = model.nodes()[index];
  const auto is_wide = [&](const std::string& tensor) {
    return graph::value_info(model, tensor).dtype == DType::Float64;
  };
  if (node.inputs.empty() || node.outputs.empty() || !(is_wide(node.inputs[0]) || is_wide(node.outputs[0])))
    return false;
  for (graph::NodeIndex later = index + 1; later < scan.nodes.size(); ++later) {
    if (scan.nodes[later].category == scan::Category::Custom &&
        node.outputs[0].starts_with(model.nodes()[later].name + "/"))
      return true;
  }
  return false;
}

std::string why_not_taken(scan::Reason cause, bool is_generatable) {
  return sformat("off the NPU ({}), and {}", scan::name_of(cause),
                 is_generatable ? "no released operator takes them" : "the generator does not take them");
}

}  // namespace

report::Placement placement_of(const graph::Model& model, const scan::Scan& scan,
                               const std::set<graph::NodeIndex>& by_choice) {
  std::set<graph::NodeIndex> generatable;
  for (const scan::Candidate& candidate : scan.fallbacks) {
    for (const graph::Region& region : candidate.regions) {
      if (candidate.generatable) generatable.insert(region.nodes.begin(), region.nodes.end());
    }
  }
  report::Placement placement;
  std::vector<report::LeftOnCpu>& groups = placement.left;
  for (graph::NodeIndex index = 0; index < scan.nodes.size(); ++index) {
    const scan::Verdict& verdict = scan.nodes[index];
    if (verdict.place == scan::Place::Uncertain) ++placement.uncertain_nodes;
    if (verdict.place != scan::Place::Cpu) continue;
    const graph::Node& node = model.nodes()[index];
    const bool is_generatable = generatable.contains(index);
    const std::optional<std::string> incurable =
        is_generatable ? std::nullopt : incurable_because(model, node, verdict.reason.value());
    const bool is_needed = incurable && splits_operand(model, scan, index);
    const bool is_chosen = is_needed || by_choice.contains(index);
    const std::string reason = is_needed ? "they split float32 boxes, so that all their bits reach the cores"
                               : is_chosen
                                   ? "by choice, as moving them would gain little or nothing"
                                   : incurable.value_or(why_not_taken(
                                         verdict.reason.value(), is_generatable || scan::is_quantizer(node)));
    auto group = std::ranges::find(groups, reason, &report::LeftOnCpu::reason);
    if (group == groups.end()) {
      group = groups.insert(group, {.reason = reason,
                                    .curable = !incurable,
                                    .generatable = is_generatable,
                                    .by_choice = is_chosen,
                                    .is_needed = is_needed,
                                    .example = graph::node_words(model, {index}).front()});
    }
    ++group->op_types[graph::qualified_type(node)];
  }
  std::ranges::stable_sort(groups, std::greater{}, &report::LeftOnCpu::nodes);
  placement.npu_partitions = std::ranges::count_if(scan.partitions, &scan::Partition::on_npu);
  placement.cpu_partitions = scan.partitions.size() - placement.npu_partitions;
  return placement;
}

graph::Model deployed_form(const graph::Model& model, std::vector<graph::NodeIndex> on_npu, DType dtype) {
  std::ranges::sort(on_npu);
  std::erase_if(on_npu, [&](graph::NodeIndex index) {
    const graph::Node& node = model.nodes()[index];
    const auto is_constant = [&](const std::string& result) {
      return result.empty() || graph::is_constant(model, result);
    };
    return std::ranges::all_of(node.outputs, is_constant) || scan::is_dequantize(node) ||
           scan::is_in_bracket(model, index) || scan::quantizes_bracket(model, node);
  });
  return graph::with_rounding(model, on_npu, dtype);
}

}  // namespace opsmith
