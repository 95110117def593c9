#pragma once
#include <nlohmann/json.hpp>
#include <string>

namespace opsmith {

/// Indented JSON with a final newline. Bytes that are not UTF-8, as names and logs may hold, become U+FFFD.
template <typename Json>
[[nodiscard]] std::string json_text(const Json& json) {
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

/// The same on one line.
template <typename Json>
[[nodiscard]] std::string json_line(const Json& json) {
  return json.dump(-1, ' ', false, Json::error_handler_t::replace) + '\n';
}

}  // namespace opsmith
