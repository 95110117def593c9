#pragma once
#include <string>
#include <vector>

namespace opsmith::cli {

/// What the last of `words`, which follow "opsmith", may become. Empty leaves it to the shell's file names.
[[nodiscard]] std::vector<std::string> completions(std::vector<std::string> words);

}  // namespace opsmith::cli
