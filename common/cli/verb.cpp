#include "cli/verb.h"

namespace opsmith::cli {

std::vector<Verb> all_verbs() {
  std::vector<Verb> verbs = operator_verbs();
  for (const Verb& verb : performance_verbs()) verbs.push_back(verb);
  for (const Verb& verb : model_verbs()) verbs.push_back(verb);
  for (const Verb& verb : graph_verbs()) verbs.push_back(verb);
  for (const Verb& verb : setup_verbs()) verbs.push_back(verb);
  return verbs;
}

bool names_workspace(const std::string& word) {
  return word == "-C" || word == "--workspace";
}

std::optional<std::string> take_verb(std::vector<std::string>& words) {
  for (auto word = words.begin(); word != words.end(); ++word) {
    const bool is_value = word != words.begin() && names_workspace(word[-1]);
    if (word->starts_with('-') || is_value) continue;
    std::string verb = *word;
    words.erase(word);
    return verb;
  }
  return std::nullopt;
}

}  // namespace opsmith::cli
