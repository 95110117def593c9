#pragma once
#include <nlohmann/json_fwd.hpp>
#include <string>

namespace opsmith {

/// Renders the template scaffold/<name>.inja with `data`.
[[nodiscard]] std::string render(const std::string& name, const nlohmann::json& data);

}  // namespace opsmith
