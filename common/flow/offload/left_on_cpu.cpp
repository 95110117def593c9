#include "flow/offload/left_on_cpu.h"

#include <set>

#include "base/text.h"

namespace opsmith::flow {

Diagnostics explain_left(const graph::Model& model, const report::Placement& placement, bool has_failures,
                         bool takes_all) {
  std::size_t curable = 0;
  std::size_t incurable = 0;
  std::set<std::string> types;
  for (const report::LeftOnCpu& group : placement.left) {
    if (group.is_needed || (group.by_choice ? !takes_all : group.generatable && has_failures)) continue;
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
    diagnostics.push_back({.rule = "OFF002",
                           .where = model.origin(),
                           .what = sformat("no custom operator can take {}, because of shapes or types",
                                           counted(incurable, "fallback node")),
                           .fix =
                               "export the model with static shapes and no float64 (`scan` gives each node's "
                               "reason), or say with --ops which nodes to take"});
  }
  return diagnostics;
}

}  // namespace opsmith::flow
