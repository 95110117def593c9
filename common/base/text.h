#pragma once
#include <format>
#include <string>
#include <string_view>
#include <vector>

namespace opsmith {

[[nodiscard]] std::string vsformat(std::string_view pattern, std::format_args arguments);

/// std::format, with the formatting code compiled once instead of in every file that calls it.
template <typename... Args>
[[nodiscard]] std::string sformat(std::format_string<const Args&...> pattern, const Args&... arguments) {
  return vsformat(pattern.get(), std::make_format_args(arguments...));
}

/// The items of any range, each formatted by "{}", with `separator` between them.
template <typename Range>
[[nodiscard]] std::string join(const Range& items, std::string_view separator = ", ") {
  std::string joined;
  bool first = true;
  for (const auto& item : items) {
    if (!first) joined += separator;
    joined += sformat("{}", item);
    first = false;
  }
  return joined;
}

/// The pieces between separators, empty ones included.
[[nodiscard]] std::vector<std::string> split(std::string_view text, char separator);

[[nodiscard]] std::string trim(std::string_view text);

/// `text` without the UTF-8 byte order mark that some editors put first.
[[nodiscard]] constexpr std::string_view without_bom(std::string_view text) {
  return text.starts_with("\xEF\xBB\xBF") ? text.substr(3) : text;
}

/// `name` in double quotes with quotes and control characters escaped, so that a message stays on one line.
[[nodiscard]] std::string quote(std::string_view name);

/// `name` with each run of other characters than ASCII letters and digits turned into one underscore, and
/// none at the ends, so that it is safe as an identifier or a file name. Never empty, never starts with a
/// digit.
[[nodiscard]] std::string to_identifier(std::string_view name);

/// "1 node", "2 nodes". For nouns whose plural adds an s.
[[nodiscard]] std::string counted(std::size_t count, std::string_view noun);

/// Up to `most` candidates that a user who typed `name` may have meant, best first.
[[nodiscard]] std::vector<std::string> near_matches(std::string_view name,
                                                    const std::vector<std::string>& candidates,
                                                    std::size_t most = 3);

/// `did you mean "a" or "b"?` for the near matches of `name`, or `otherwise` when there are none.
[[nodiscard]] std::string did_you_mean(std::string_view name, const std::vector<std::string>& candidates,
                                       std::string_view otherwise);

/// "split_axis" as "SplitAxis".
[[nodiscard]] std::string camel_case(std::string_view name);

}  // namespace opsmith
