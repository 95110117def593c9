#include "templates/lines.h"

#include <cmath>

#include "base/text.h"

namespace opsmith {

Lines block(const std::string& head, const Lines& body, const std::string& tail) {
  Lines lines{head};
  for (const std::string& line : body) lines.push_back(line.empty() ? line : "  " + line);
  lines.push_back(tail);
  return lines;
}

void append(Lines& lines, const Lines& more) {
  lines.insert(lines.end(), more.begin(), more.end());
}

std::string listed(const std::string& head, const Lines& items, const std::string& tail, std::size_t indent) {
  constexpr std::size_t kLongestLine = 110;
  std::string line = head + join(items) + tail;
  if (indent + line.size() <= kLongestLine) return line;
  const std::string next_line = "\n" + std::string(indent + 4, ' ');
  return head + next_line + join(items, "," + next_line) + tail;
}

std::string float_literal(float number) {
  if (std::isnan(number)) return "__builtin_nanf(\"\")";
  if (std::isinf(number)) return number < 0 ? "-__builtin_inff()" : "__builtin_inff()";
  const std::string digits = sformat("{}", number);
  return digits + (digits.find_first_of(".e") == std::string::npos ? ".0f" : "f");
}

}  // namespace opsmith
