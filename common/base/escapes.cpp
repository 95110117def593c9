#include "base/escapes.h"

#include <algorithm>
#include <map>

#include "base/json.h"
#include "base/text.h"

namespace opsmith {
namespace {

/// By the character in UTF-8.
std::map<std::string, std::string, std::less<>> make_escapes() {
  std::map<std::string, std::string, std::less<>> escapes{
      {"\t", "\\t"},         {"\n", "\\n"},         {"\r", "\\r"},         {"\x7f", "\\u007f"},
      {"\u2028", "\\u2028"}, {"\u2029", "\\u2029"}, {"\ufffe", "\\ufffe"}, {"\uffff", "\\uffff"}};
  for (int code = 0; code < 0x20; ++code) {
    escapes.emplace(std::string{static_cast<char>(code)}, sformat("\\u{:04x}", code));
    escapes.emplace(std::string{'\xc2', static_cast<char>(0x80 + code)}, sformat("\\u{:04x}", 0x80 + code));
  }
  return escapes;
}

}  // namespace

std::string printable(std::string_view text, std::string_view kept) {
  static const auto escapes = make_escapes();
  std::string result;
  while (!text.empty()) {
    const auto first = static_cast<unsigned char>(text.front());
    const std::string_view character = text.substr(0, first < 0xC2 ? 1 : first < 0xE0 ? 2 : 3);
    const bool is_plain = (first >= ' ' && first <= '~') || kept.find(text.front()) != std::string_view::npos;
    if (const auto escape = is_plain ? escapes.end() : escapes.find(character); escape != escapes.end()) {
      result += escape->second;
      text.remove_prefix(character.size());
    } else {
      result += text.front();
      text.remove_prefix(1);
    }
  }
  return result;
}

std::string valid_utf8(std::string_view text) {
  return nlohmann::json::parse(json_line(nlohmann::json(text)));
}

std::string lookalike_note(std::string_view text) {
  if (text.find('\r') != std::string_view::npos && text.find('\n') == std::string_view::npos)
    return "; its lines end in CR alone";
  const std::size_t space = text.find("\u00a0");
  if (space == std::string_view::npos) return "";
  return sformat("; line {} has a no-break space", std::ranges::count(text.substr(0, space), '\n') + 1);
}

}  // namespace opsmith
