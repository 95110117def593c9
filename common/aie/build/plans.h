#pragma once
#include <vector>

#include "aie/tiler/run_tiler.h"
#include "base/cache.h"

namespace opsmith::aie {

/// The operator's plan for each instance: from the cache, or else from one run of its bundled tiler.
/// Places, in the plans too, are relative to the operator's folder.
[[nodiscard]] std::vector<TilerResult> plan_instances(const OperatorConfig& config, const Device& device,
                                                      const std::vector<Instance>& instances,
                                                      Seconds time_limit, const Cache& cache);

/// The same for a tuner's many short-lived plans: quicker, and past the cache. See TilerJob::is_search.
[[nodiscard]] std::vector<TilerResult> plan_candidates(const OperatorConfig& config, const Device& device,
                                                       const std::vector<Instance>& instances,
                                                       Seconds time_limit, const Cache& cache);

/// `file` as the operator's YAML would name it.
[[nodiscard]] std::string name_in_operator(const OperatorConfig& config, const fs::path& file);

}  // namespace opsmith::aie
