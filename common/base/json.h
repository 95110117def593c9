#pragma once
#include <nlohmann/json.hpp>
#include <string>
#include <string_view>

// JSON's parsers and printers take seconds to compile, so they are compiled here alone.
namespace opsmith {

/// Indented JSON with a final newline. Bytes that are not UTF-8, as names and logs may hold, become U+FFFD.
[[nodiscard]] std::string json_text(const nlohmann::json& json);
[[nodiscard]] std::string json_text(const nlohmann::ordered_json& json);

/// The same on one line.
[[nodiscard]] std::string json_line(const nlohmann::json& json);

/// Throws nlohmann::json::exception.
[[nodiscard]] nlohmann::json parse_json(std::string_view text, bool allow_comments = false);

/// A value that is_discarded, if `text` is no JSON.
[[nodiscard]] nlohmann::json try_parse_json(std::string_view text);

/// A binary form, which also keeps numbers that are not finite.
[[nodiscard]] std::string to_cbor(const nlohmann::json& json);
[[nodiscard]] nlohmann::json parse_cbor(std::string_view bytes);

}  // namespace opsmith
