#pragma once
#include <string>
#include <vector>

// The parameters in figures/ascend910b.json.
namespace opsmith::ascend {

[[nodiscard]] double figure(const std::string& name);

/// The method and its parameters, for a report.
[[nodiscard]] std::vector<std::string> cost_assumptions();

}  // namespace opsmith::ascend
