#pragma once
#include <nlohmann/json_fwd.hpp>
#include <string>
#include <vector>

namespace opsmith {

/// Renders the template scaffold/<name>.inja with `data`.
[[nodiscard]] std::string render(const std::string& name, const nlohmann::json& data);

/// The longest line of generated code.
inline constexpr std::size_t kColumnLimit = 110;

/// `line` broken after commas, so that its pieces fit `width` as far as they can. The later ones are
/// indented.
[[nodiscard]] std::vector<std::string> filled(std::string line, std::size_t width, std::size_t indent);

}  // namespace opsmith
