#include "base/shell.h"

#include <algorithm>
#include <cctype>

#include "base/text.h"

namespace opsmith {

std::string shell_word(const std::string& word) {
  const bool is_plain = !word.empty() && std::ranges::all_of(word, [](unsigned char letter) {
    return std::isalnum(letter) != 0 || std::string_view("_-./:,=+@").find(letter) != std::string_view::npos;
  });
  return is_plain ? word : "'" + join(split(word, '\''), "'\\''") + "'";
}

std::string shell_words(const std::vector<std::string>& words) {
  std::vector<std::string> quoted;
  for (const std::string& word : words) quoted.push_back(shell_word(word));
  return join(quoted, " ");
}

}  // namespace opsmith
