#pragma once
#include <string>
#include <vector>

// Generated source text, before it goes into a template.
namespace opsmith {

using Lines = std::vector<std::string>;

void append(Lines& lines, const Lines& more);

/// `head`, the indented `body` and `tail`.
[[nodiscard]] Lines block(const std::string& head, const Lines& body, const std::string& tail);

/// `head`, the items with commas between them, and `tail`, for a line that is indented by `indent`. If that
/// line would be long, each item gets its own.
[[nodiscard]] std::string listed(const std::string& head, const Lines& items, const std::string& tail,
                                 std::size_t indent = 0);

/// As C++ writes it, without a header.
[[nodiscard]] std::string float_literal(float number);

}  // namespace opsmith
