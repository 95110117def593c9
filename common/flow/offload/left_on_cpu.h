#pragma once
#include <set>
#include <vector>

#include "report/offload.h"
#include "scan/scan.h"

// The fallback nodes for which an offload has no operator. A model may have thousands, so they are grouped.
namespace opsmith::flow {

/// The nodes that `scan` gives to the CPU, other than `replaced`. The largest group comes first.
[[nodiscard]] std::vector<report::LeftOnCpu> left_on_cpu(const graph::Model& model, const scan::Scan& scan,
                                                         const std::set<graph::NodeIndex>& replaced);

/// One OFF001 for all that an operator written by hand could take, and one OFF002 for the rest.
[[nodiscard]] Diagnostics explain_left(const graph::Model& model, const std::vector<report::LeftOnCpu>& left);

}  // namespace opsmith::flow
