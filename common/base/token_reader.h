#pragma once
#include <algorithm>
#include <charconv>
#include <optional>

#include "base/diagnostic.h"
#include "base/source_tokens.h"
#include "base/text.h"

namespace opsmith {

/// Whether `word` is among `words`, which are separated by spaces.
[[nodiscard]] inline bool is_among(std::string_view word, std::string_view words) {
  return sformat(" {} ", words).find(sformat(" {} ", word)) != std::string::npos;
}

[[nodiscard]] inline std::optional<int> whole_number(std::string_view text) {
  int number = 0;
  const auto [end, fault] = std::from_chars(text.data(), text.data() + text.size(), number);
  const bool is_whole = fault == std::errc{} && is_among(text.substr(end - text.data()), "u U ");
  return is_whole ? std::optional(number) : std::nullopt;
}

/// The base of a review of source text. Positions count tokens; one outside the file reads as "".
class TokenReader {
 protected:
  TokenReader(std::string file, std::string_view source)
      : file_(std::move(file)),
        lines_(split(source, '\n')),
        tokens_(device_tokens(source)),
        end_(std::ssize(tokens_)) {}

  /// Keeps the first finding of each rule. A comment `review: allow ID` on a finding's line drops it.
  void report_line(int line, const std::string& rule, Severity severity, const std::string& what,
                   const std::string& fix) {
    if (lines_[line - 1].find("review: allow " + rule) != std::string::npos) return;
    merge_first_of_each_rule(found_, {{rule, severity, sformat("{}:{}", file_, line), what, fix}});
  }

  void report(int at, const std::string& rule, Severity severity, const std::string& what,
              const std::string& fix) {
    report_line(tokens_[at].line, rule, severity, what, fix);
  }

  [[nodiscard]] std::string_view text(int at) const { return at >= 0 && at < end_ ? tokens_[at].text : ""; }

  [[nodiscard]] bool matches(int at, std::initializer_list<std::string_view> texts) const {
    return std::ranges::all_of(texts, [&](std::string_view wanted) { return text(at++) == wanted; });
  }

  /// The first position from `begin` on, and before `end`, that holds one of `words`; or else `end`.
  [[nodiscard]] int find(std::string_view words, int begin, int end) const {
    while (begin < end && !is_among(text(begin), words)) ++begin;
    return begin;
  }

  [[nodiscard]] bool has(std::string_view words, int begin, int end) const {
    return find(words, begin, end) < end;
  }

  /// The bracket that closes the one at `open`.
  [[nodiscard]] int closing(int open) const {
    for (int depth = 0; open < end_; ++open) {
      depth +=
          static_cast<int>(is_among(text(open), "( [ {")) - static_cast<int>(is_among(text(open), ") ] }"));
      if (depth <= 0) break;
    }
    return open;
  }

  [[nodiscard]] int statement_start(int at) const {
    while (at > 0 && !is_among(text(at - 1), "; { }")) --at;
    return at;
  }

  std::string file_;
  std::vector<std::string> lines_;
  std::vector<SourceToken> tokens_;
  int end_;
  Diagnostics found_;
};

}  // namespace opsmith
