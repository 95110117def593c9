#pragma once
#include "aie/cost/figures.h"
#include "graph/model.h"
#include "report/profile.h"

// The least time that a spec could take, from the spec alone. Both take one from bind_spec.
namespace opsmith::flow {

[[nodiscard]] report::Floor floor_of(const graph::Model& spec, const aie::Device& device,
                                     const aie::Figures& figures);

/// The sum of its nodes' floors, with every tensor between them passing through DDR.
[[nodiscard]] double node_by_node_us(const graph::Model& spec, const aie::Device& device,
                                     const aie::Figures& figures);

}  // namespace opsmith::flow
