#include "base/text.h"

#include <algorithm>
#include <boost/algorithm/string/case_conv.hpp>
#include <numeric>
#include <ranges>

#include "base/escapes.h"

namespace opsmith {
namespace {

std::size_t edit_distance(std::string_view from, std::string_view to) {
  std::vector<std::size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : from) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 1; j < row.size(); ++j) {
      const std::size_t replaced = diagonal + (letter == to[j - 1] ? 0 : 1);
      diagonal = row[j];
      row[j] = std::min({replaced, row[j] + 1, row[j - 1] + 1});
    }
  }
  return row.back();
}

}  // namespace

std::string vsformat(std::string_view pattern, std::format_args arguments) {
  return std::vformat(pattern, arguments);
}

std::vector<std::string> split(std::string_view text, char separator) {
  std::vector<std::string> pieces;
  for (const auto piece : std::views::split(text, separator)) pieces.emplace_back(piece.begin(), piece.end());
  return pieces;
}

std::string trim(std::string_view text) {
  constexpr std::string_view blanks = " \t\r\n";
  const std::size_t first = text.find_first_not_of(blanks);
  if (first == std::string_view::npos) return {};
  return std::string(text.substr(first, text.find_last_not_of(blanks) - first + 1));
}

std::string quote(std::string_view name) {
  std::string escaped;
  for (const char letter : name) {
    if (letter == '"' || letter == '\\') escaped += '\\';
    escaped += letter;
  }
  return '"' + printable(escaped) + '"';
}

std::string to_identifier(std::string_view name) {
  std::string identifier;
  for (const char letter : name) {
    const bool kept = static_cast<unsigned char>(letter) < 0x80 && std::isalnum(letter) != 0;
    if (kept || (!identifier.empty() && identifier.back() != '_')) identifier += kept ? letter : '_';
  }
  if (identifier.ends_with('_')) identifier.pop_back();
  return identifier.empty() || std::isdigit(identifier.front()) != 0 ? "t" + identifier : identifier;
}

std::string counted(std::size_t count, std::string_view noun) {
  return sformat("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::vector<std::string> near_matches(std::string_view name, const std::vector<std::string>& candidates,
                                      std::size_t most) {
  const std::string wanted = boost::to_lower_copy(std::string(name));
  const std::size_t tolerated = std::max<std::size_t>(2, wanted.size() / 3);
  std::vector<std::pair<std::size_t, std::string>> ranked;
  for (const std::string& candidate : candidates) {
    const std::string lowered = boost::to_lower_copy(candidate);
    const std::size_t distance = edit_distance(wanted, lowered);
    // Exporters write long paths, of which people type a part.
    const bool is_part = wanted.size() >= 3 && lowered.find(wanted) != std::string::npos;
    if (!candidate.empty() && (distance <= tolerated || is_part)) ranked.emplace_back(distance, candidate);
  }
  std::ranges::sort(ranked);
  ranked.erase(std::ranges::unique(ranked).begin(), ranked.end());
  std::vector<std::string> matches;
  for (const auto& entry : ranked | std::views::take(most)) matches.push_back(entry.second);
  return matches;
}

std::string did_you_mean(std::string_view name, const std::vector<std::string>& candidates,
                         std::string_view otherwise) {
  const std::vector<std::string> matches = near_matches(name, candidates);
  if (matches.empty()) return std::string(otherwise);
  return sformat("did you mean {}?", join(matches | std::views::transform(quote), " or "));
}

std::string camel_case(std::string_view name) {
  std::string joined;
  for (std::string word : split(name, '_')) {
    if (!word.empty()) word.front() = static_cast<char>(std::toupper(word.front()));
    joined += word;
  }
  return joined;
}

}  // namespace opsmith
