#pragma once
#include <map>

#include "base/token_reader.h"

// Private to this module: the reviews of one file, and what they share.
namespace opsmith::ascend {

[[nodiscard]] Diagnostics review_host_file(const std::string& file, std::string_view source);
[[nodiscard]] Diagnostics review_kernel_file(const std::string& file, std::string_view source);

/// Reads calls, constants and includes.
class FileReview : protected TokenReader {
 public:
  FileReview(const std::string& file, std::string_view source) : TokenReader(file, source) {}

 protected:
  /// The positions [begin, end).
  struct Range {
    int begin = 0;
    int end = 0;
  };

  /// Of the call whose name is at `at`; none if it is no call.
  [[nodiscard]] std::vector<Range> arguments(int at) const {
    const int open = text(at + 1) == "<" ? find("> ;", at, end_) + 1 : at + 1;
    if (text(open) != "(") return {};
    std::vector<Range> list;
    for (int place = open + 1, begin = place, close = closing(open); place <= close; ++place) {
      if (place < close && is_among(text(place), "( [ {")) {
        place = closing(place);
      } else if (place == close || text(place) == ",") {
        list.push_back({begin, place});
        begin = place + 1;
      }
    }
    return list;
  }

  [[nodiscard]] std::string spelling(Range range) const {
    std::string joined;
    for (int at = range.begin; at < range.end; ++at) joined += text(at);
    return joined;
  }

  /// The value of a number, or of a constant that is set to one.
  [[nodiscard]] std::optional<int> constant(Range range) const {
    const auto named = constants_.find(spelling(range));
    return named != constants_.end() ? named->second : whole_number(spelling(range));
  }

  void note_constant(int at) {
    if (text(at + 1) != "=") return;
    const bool is_constant = text(at + 3) == ";" && has("const constexpr", statement_start(at), at);
    constants_[std::string(text(at))] = is_constant ? whole_number(text(at + 2)) : std::nullopt;
  }

  void check_includes(std::string_view headers, std::string_view reason, const std::string& fix) {
    for (int line = 1; line <= std::ssize(lines_); ++line) {
      const std::string code = trim(without_bom(lines_[line - 1]));
      const std::size_t open = code.find_first_of("<\"");
      if (!code.starts_with("#include") || open == std::string::npos) continue;
      const std::string header = code.substr(open + 1, code.find_first_of(">\"", open + 1) - open - 1);
      if (is_among(header, headers))
        report_line(line, "ASC026", Severity::Error, sformat("this includes {}, {}", header, reason), fix);
    }
  }

 private:
  std::map<std::string, std::optional<int>> constants_;
};

}  // namespace opsmith::ascend
