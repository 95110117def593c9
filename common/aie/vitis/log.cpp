#include "aie/vitis/log.h"

#include <algorithm>
#include <charconv>
#include <set>

#include "base/text.h"

namespace opsmith::aie::vitis {

bool has_text(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

std::vector<std::string> log_lines(std::string_view log) {
  std::string text(log);
  std::ranges::replace(text, '\r', '\n');
  return split(text, '\n');
}

std::vector<std::string> lines_with(std::string_view log, const std::vector<std::string_view>& parts) {
  std::vector<std::string> found;
  std::set<std::string> seen;
  for (const std::string& line : log_lines(log)) {
    if (std::ranges::none_of(parts, [&](std::string_view part) { return has_text(line, part); })) continue;
    if (seen.insert(trim(line)).second) found.push_back(trim(line));
  }
  return found;
}

std::optional<int> number_after(std::string_view line, std::string_view label) {
  if (!has_text(line, label)) return std::nullopt;
  const std::string rest = trim(line.substr(line.find(label) + label.size()));
  int number = 0;
  if (std::from_chars(rest.data(), rest.data() + rest.size(), number).ec != std::errc()) return std::nullopt;
  return number;
}

std::optional<std::string> driver_said(std::string_view log, std::string_view label) {
  const std::string start = sformat("\nopsmith-driver: {}", label);
  if (!has_text(log, start)) return std::nullopt;
  const std::string_view rest = log.substr(log.rfind(start) + start.size());
  return trim(rest.substr(0, rest.find('\n')));
}

std::optional<std::string> driver_failure(std::string_view log) {
  if (driver_said(log, "done")) return std::nullopt;
  if (auto reason = driver_said(log, "failed: ")) return reason;
  const std::vector<std::string> lines = log_lines(trim(log));
  if (lines.empty()) return "it printed nothing";
  return sformat("it ended early, after {}", quote(trim(lines.back())));
}

std::vector<fs::path> find_below(const fs::path& folder, std::string_view ending) {
  std::vector<fs::path> found;
  if (!fs::is_directory(folder)) return found;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(folder)) {
    if (entry.path().filename().string().ends_with(ending)) found.push_back(entry.path());
  }
  std::ranges::sort(found);
  return found;
}

}  // namespace opsmith::aie::vitis
