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

std::string float_literal(float number) {
  if (std::isnan(number)) return "__builtin_nanf(\"\")";
  if (std::isinf(number)) return number < 0 ? "-__builtin_inff()" : "__builtin_inff()";
  const std::string digits = sformat("{}", number);
  return digits + (digits.find_first_of(".e") == std::string::npos ? ".0f" : "f");
}

}  // namespace opsmith
