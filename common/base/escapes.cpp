#include "base/escapes.h"

#include <algorithm>
#include <array>
#include <boost/nowide/utf/utf.hpp>

#include "base/json.h"
#include "base/text.h"

namespace opsmith {
namespace {

namespace utf = boost::nowide::utf;

/// Controls, line separators, what reverses the direction of text, and what XML forbids.
bool needs_escape(utf::code_point code) {
  constexpr std::array<std::pair<utf::code_point, utf::code_point>, 7> kRanges{{{0, 0x1F},
                                                                                {0x7F, 0x9F},
                                                                                {0x61C, 0x61C},
                                                                                {0x200E, 0x200F},
                                                                                {0x2028, 0x202E},
                                                                                {0x2066, 0x2069},
                                                                                {0xFFFE, 0xFFFF}}};
  return std::ranges::any_of(kRanges,
                             [&](const auto& range) { return range.first <= code && code <= range.second; });
}

std::string escape_of(utf::code_point code) {
  if (code == '\t') return "\\t";
  if (code == '\n') return "\\n";
  return code == '\r' ? "\\r" : sformat("\\u{:04x}", code);
}

std::string with_escapes(std::string_view text, std::string_view kept, bool escapes_stray_bytes) {
  std::string result;
  while (!text.empty()) {
    const char* end = text.begin();
    const utf::code_point code = utf::utf_traits<char>::decode(end, text.end());
    const bool is_stray = code == utf::illegal || code == utf::incomplete;
    const std::string_view character = text.substr(0, is_stray ? 1 : end - text.begin());
    text.remove_prefix(character.size());
    if (is_stray && escapes_stray_bytes) {
      result += sformat("\\x{:02x}", static_cast<unsigned char>(character.front()));
    } else if (needs_escape(code) && kept.find(character) == std::string_view::npos) {
      result += escape_of(code);
    } else {
      result += character;
    }
  }
  return result;
}

}  // namespace

std::string printable(std::string_view text, std::string_view kept) {
  return with_escapes(text, kept, false);
}

std::string for_terminal(std::string_view text, std::string_view kept) {
  return with_escapes(text, kept, true);
}

std::string valid_utf8(std::string_view text) {
  return parse_json(json_line(nlohmann::json(text)));
}

std::string lookalike_note(std::string_view text) {
  if (text.find('\r') != std::string_view::npos && text.find('\n') == std::string_view::npos)
    return "; its lines end in CR alone";
  const std::size_t space = text.find("\u00a0");
  if (space == std::string_view::npos) return "";
  return sformat("; line {} has a no-break space", std::ranges::count(text.substr(0, space), '\n') + 1);
}

}  // namespace opsmith
