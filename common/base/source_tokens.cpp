#include "base/source_tokens.h"

#include <algorithm>
#include <optional>
#include <string>

#include "base/text.h"

namespace opsmith {
namespace {

bool is_in_word(unsigned char letter) {
  return std::isalnum(letter) != 0 || letter == '_';
}

/// The length of `rest` up to and including `end`, looked for from `start` on.
std::size_t length_through(std::string_view rest, std::string_view end, std::size_t start) {
  const std::size_t found = rest.find(end, start);
  return found == std::string_view::npos ? rest.size() : found + end.size();
}

/// Without the line break. A backslash continues the line.
std::size_t line_length(std::string_view rest) {
  std::size_t length = std::min(rest.find('\n'), rest.size());
  while (length < rest.size() &&
         (rest.substr(0, length).ends_with('\\') || rest.substr(0, length).ends_with("\\\r"))) {
    length = std::min(rest.find('\n', length + 1), rest.size());
  }
  return length;
}

/// 0 if `rest` does not start with a string or a character.
std::size_t literal_length(std::string_view rest) {
  if (rest.starts_with("R\"")) {
    const std::size_t open = length_through(rest, "(", 2);
    return length_through(rest, sformat("){}\"", rest.substr(2, open - 3)), open);
  }
  if (rest.front() != '"' && rest.front() != '\'') return 0;
  std::size_t length = 1;
  while (length < rest.size() && rest[length] != rest.front() && rest[length] != '\n')
    length += rest[length] == '\\' ? 2 : 1;
  return std::min(length + 1, rest.size());
}

std::size_t token_length(std::string_view rest) {
  const bool is_number = std::isdigit(static_cast<unsigned char>(rest.front())) != 0;
  const auto continues = [&](char letter) {
    return is_in_word(letter) || (is_number && (letter == '.' || letter == '\''));
  };
  if (is_in_word(rest.front())) return std::ranges::find_if_not(rest, continues) - rest.begin();
  for (const char* pair : {"::", "->", "++", "--", "==", "!=", "<=", ">=", "+=", "-=", "*=", "/=", "%="}) {
    if (rest.starts_with(pair)) return 2;
  }
  return 1;
}

/// Follows #if, #else and #endif, as far as they are known without evaluating macros.
class Conditions {
 public:
  /// `directive` is without white space and comments.
  void read(const std::string& directive) {
    if (directive.starts_with("#if")) {
      open_.push_back(holds_on_device(directive));
    } else if (!open_.empty() && directive.starts_with("#endif")) {
      open_.pop_back();
    } else if (!open_.empty() && directive.starts_with("#el")) {
      open_.back() = open_.back() == true ? std::optional(false) : std::nullopt;
    }
  }

  [[nodiscard]] bool is_on_device() const { return std::ranges::count(open_, std::optional(false)) == 0; }

 private:
  static std::optional<bool> holds_on_device(const std::string& directive) {
    if (directive == "#if0") return false;
    if (directive.find("__X86SIM__") == std::string::npos || directive.find("||") != std::string::npos)
      return std::nullopt;
    return directive.starts_with("#ifndef") || directive.starts_with("#if!");
  }

  std::vector<std::optional<bool>> open_;
};

}  // namespace

std::vector<SourceToken> device_tokens(std::string_view source) {
  std::vector<SourceToken> tokens;
  Conditions conditions;
  int line = 1;
  for (std::string_view rest = without_bom(source); !rest.empty();) {
    std::size_t length = 1;
    std::string_view token;
    if (rest.starts_with("//")) {
      length = line_length(rest);
    } else if (rest.starts_with("/*")) {
      length = length_through(rest, "*/", 2);
    } else if (rest.front() == '#') {
      const std::string_view whole = rest.substr(0, line_length(rest));
      const std::string_view code = whole.substr(0, std::min(whole.find("//"), whole.find("/*")));
      std::string directive(code);
      std::erase_if(directive, [](unsigned char letter) { return std::isspace(letter) != 0; });
      conditions.read(directive);
      const bool is_skipped =
          std::ranges::any_of(std::initializer_list<const char*>{"#i", "#e", "#pragma", "#line", "#warning"},
                              [&](const char* start) { return directive.starts_with(start); });
      if (is_skipped) length = code.size();
    } else if (const std::size_t literal = literal_length(rest); literal > 0) {
      length = literal;
      token = "\"";
    } else if (std::isspace(static_cast<unsigned char>(rest.front())) == 0) {
      length = token_length(rest);
      token = rest.substr(0, length);
    }
    if (!token.empty() && conditions.is_on_device()) tokens.push_back({token, line});
    line += static_cast<int>(std::ranges::count(rest.substr(0, length), '\n'));
    rest.remove_prefix(length);
  }
  return tokens;
}

}  // namespace opsmith
