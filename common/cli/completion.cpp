#include "cli/completion.h"

#include <algorithm>

#include "base/text.h"
#include "cli/common_options.h"
#include "cli/verb.h"

namespace opsmith::cli {
namespace {

using Words = std::vector<std::string>;

project::Workspace workspace_in(const Words& words) {
  const auto option = std::ranges::find_if(words, names_workspace);
  const bool is_given = option != words.end() && option + 1 != words.end() && fs::is_directory(option[1]);
  return project::Workspace(is_given ? option[1] : ".");
}

/// For the value of an option, or an operand, that the help calls `placeholder`.
Words values_of(const std::string& placeholder, const project::Workspace& workspace) {
  if (placeholder.find('|') != std::string::npos) return split(placeholder, '|');
  if (placeholder == "MODEL") return workspace.models();
  if (placeholder != "NAME" && placeholder != "NAME...") return {};
  Words names = workspace.operators();
  names.emplace_back("all");
  return names;
}

Words candidates_after(Words words, bool wants_option) {
  const project::Workspace workspace = workspace_in(words);
  const std::string previous = words.empty() ? "" : words.back();
  if (names_workspace(previous)) return {};
  const std::optional<std::string> name = take_verb(words);
  const std::vector<Verb> verbs = all_verbs();
  Words candidates;
  if (!name || name == "help") {
    if (wants_option) return {"--help", "--version", "--workspace"};
    for (const Verb& verb : verbs) candidates.push_back(verb.name);
    return candidates;
  }
  const auto verb = std::ranges::find(verbs, *name, &Verb::name);
  if (verb == verbs.end()) return {};
  for (const Option& option : verb->options + general_options()) {
    candidates.push_back("--" + long_name(option));
    if (previous == candidates.back() && !option.value.empty()) return values_of(option.value, workspace);
  }
  if (wants_option || verb->operands.empty()) return candidates;
  return verb->name == "new-op" ? Words{} : values_of(verb->operands.front(), workspace);
}

}  // namespace

std::vector<std::string> completions(std::vector<std::string> words) {
  if (words.empty()) return {};
  const std::string start = words.back();
  words.pop_back();
  Words candidates = candidates_after(words, start.starts_with('-'));
  std::erase_if(candidates, [&](const std::string& candidate) { return !candidate.starts_with(start); });
  return candidates;
}

}  // namespace opsmith::cli
