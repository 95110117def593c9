#pragma once
#include "aie/cost/figures.h"
#include "graph/model.h"
#include "report/profile.h"

// The least time that a spec could take, from the spec alone. Both take one from bind_spec.
namespace opsmith::aie {

[[nodiscard]] report::Floor floor_of(const graph::Model& spec, const Device& device, const Figures& figures);

/// The sum of its nodes' floors, with every tensor between them passing through DDR.
[[nodiscard]] double node_by_node_us(const graph::Model& spec, const Device& device, const Figures& figures);

}  // namespace opsmith::aie
