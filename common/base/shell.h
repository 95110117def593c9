#pragma once
#include <string>
#include <vector>

namespace opsmith {

/// As one word of a POSIX shell.
[[nodiscard]] std::string shell_word(const std::string& word);
[[nodiscard]] std::string shell_words(const std::vector<std::string>& words);

}  // namespace opsmith
