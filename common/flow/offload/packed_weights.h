#pragma once
#include <functional>
#include <vector>

#include "graph/surgery/region.h"
#include "target/model.h"

// The rewrite packed_weights, which only pays where an operator takes the node that it makes.
namespace opsmith::flow {

/// Gives the nodes of a model that operators would take.
using TakenNodes = std::function<std::vector<graph::NodeIndex>(const graph::Model&)>;

/// The model with that rewrite at those products that `taken` names once all are rewritten. The instances of
/// listed operators stay as they are, and so do the products for which `is_wanted` fails.
[[nodiscard]] OpenModel with_packed_weights(const Context& context, const OpenModel& opened,
                                            const std::function<bool(graph::NodeIndex)>& is_wanted,
                                            const TakenNodes& taken);

/// For offload: at products with weights in 4 bits or in blocks, of which AMD's compiler lists neither.
[[nodiscard]] OpenModel with_unlisted_weights_packed(const Context& context, const OpenModel& opened,
                                                     bool takes_all);

/// The same nodes in a model that this rewrite has made, without those that it has removed.
[[nodiscard]] graph::Region region_after_packing(const graph::Model& before, const graph::Region& region,
                                                 const graph::Model& after);

}  // namespace opsmith::flow
