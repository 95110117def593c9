#include "ascend/target/atc_precision.h"

#include <algorithm>

#include "ascend/emit/names.h"
#include "ascend/target/operator.h"
#include "target/placement.h"

namespace opsmith::ascend {

std::vector<graph::NodeIndex> nodes_to_keep_wide(const graph::Model& original,
                                                 std::span<const StitchStep> steps) {
  const graph::Model& stitched = steps.empty() ? original : steps.back().after;
  std::set<std::string> results;
  for (const graph::WideChain& chain : graph::wide_chains(original, /*takes_float32=*/true)) {
    for (const graph::NodeIndex node : chain.nodes) results.insert(original.nodes()[node].outputs.front());
  }
  for (const StitchStep& step : steps) {
    const auto is_wide = [&](graph::NodeIndex node) {
      return results.contains(step.before.nodes()[node].outputs.front());
    };
    for (const graph::Match& match : step.matches) {
      if (std::ranges::any_of(match.nodes, is_wide))
        results.insert(match.outputs.begin(), match.outputs.end());
    }
  }
  std::set<graph::NodeIndex> nodes;
  for (const std::string& result : results) {
    if (const auto producer = stitched.producer(result)) nodes.insert(*producer);
  }
  return {nodes.begin(), nodes.end()};
}

AtcForm atc_form(const graph::Model& stitched, std::span<const StitchStep> steps,
                 const HostOperators& operators, const std::vector<graph::NodeIndex>& kept) {
  std::set<std::string> with_float16;
  for (const StitchStep& step : steps) {
    const std::string type = op_type_of(step.op.name);
    if (std::ranges::count(float_choices(step.op.spec, operators.at(type).definition), DType::Float16) > 0)
      with_float16.insert(type);
  }
  std::vector<graph::NodeIndex> built_in;
  std::set<std::string> halved;
  for (graph::NodeIndex index = 0; index < stitched.nodes().size(); ++index) {
    const graph::Node& node = stitched.nodes()[index];
    if (std::ranges::binary_search(kept, index)) continue;
    if (!operators.contains(node.op_type)) built_in.push_back(index);
    if (with_float16.contains(node.op_type)) halved.insert(node.outputs.front());
  }
  return {deployed_form(stitched, built_in, DType::Float16), halved};
}

}  // namespace opsmith::ascend
