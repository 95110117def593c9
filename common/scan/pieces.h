#pragma once
#include <functional>
#include <vector>

#include "scan/scan.h"

// Private to this module: the sets of nodes that one operator could replace.
namespace opsmith::scan {

using Nodes = std::vector<graph::NodeIndex>;

/// Splits the members of `scope`, a convex set in ascending order, into connected pieces that are convex too:
/// those that have the same number of other nodes on the worst path before them.
[[nodiscard]] std::vector<Nodes> convex_pieces(const graph::Model& model, const Nodes& scope,
                                               const std::function<bool(graph::NodeIndex)>& is_member);

[[nodiscard]] bool is_replaceable(const graph::Model& model, graph::NodeIndex index, const Verdict& verdict);

[[nodiscard]] bool can_generate(const graph::Model& model, const graph::Region& region,
                                const Options& options);

}  // namespace opsmith::scan
