#pragma once
#include <string>
#include <string_view>

// Names come from other people's models, and may hold any bytes.
namespace opsmith {

/// `text` with each control character, line separator and bidirectional control, but those in `kept`, as an
/// escape such as \n or \u001b. C++, Python, JSON and YAML all read these alike.
[[nodiscard]] std::string printable(std::string_view text, std::string_view kept = "");

/// The same, and each byte that is not UTF-8 as \x9b: some terminals obey those too.
[[nodiscard]] std::string for_terminal(std::string_view text, std::string_view kept = "\t\n");

/// `text` with U+FFFD in place of the bytes that are not UTF-8.
[[nodiscard]] std::string valid_utf8(std::string_view text);

/// To follow a syntax error: "; line 3 has a no-break space", if `text` has a character that looks like a
/// space or a line end and is none. Otherwise empty.
[[nodiscard]] std::string lookalike_note(std::string_view text);

}  // namespace opsmith
