#pragma once
#include <string_view>
#include <vector>

namespace opsmith {

/// A word, a number or an operator of C++. A string or a character is the one token "\"".
struct SourceToken {
  /// Points into the source.
  std::string_view text;
  int line = 0;
};

/// The code that a core would get: no comments, no directives other than #define, and nothing that is only
/// for __X86SIM__ or under #if 0.
[[nodiscard]] std::vector<SourceToken> device_tokens(std::string_view source);

}  // namespace opsmith
