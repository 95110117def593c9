#pragma once
#include "aie/target/run/custom_nodes.h"
#include "target/cases.h"

namespace opsmith::aie {

/// For the node that computes outputs of these types. `op` must outlive it.
[[nodiscard]] ElementSource element_source(const Operator& op, std::shared_ptr<const BuiltNode> node,
                                           std::vector<TensorType> outputs);

}  // namespace opsmith::aie
