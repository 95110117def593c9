#include "project/workspace.h"

#include <algorithm>

#include "base/diagnostic.h"
#include "base/text.h"
#include "graph/spec/spec.h"

namespace opsmith::project {
namespace {

constexpr std::size_t kLongestName = 64;

/// The folders in `parent` that are not hidden and that hold `marker`.
std::vector<std::string> folders_with(const fs::path& parent, const fs::path& marker) {
  std::vector<std::string> names;
  std::error_code absent;
  for (const auto& entry : fs::directory_iterator(parent, absent)) {
    const std::string name = entry.path().filename().string();
    if (!name.starts_with('.') && fs::exists(entry.path() / marker, absent)) names.push_back(name);
  }
  std::ranges::sort(names);
  return names;
}

bool is_operator_name(const std::string& name) {
  // C++ reserves names with two underscores, OP=all means every operator, and op.yaml is not the vendor's.
  return graph::is_safe_identifier(name) && name.size() <= kLongestName &&
         name.find("__") == std::string::npos && name != "all" && name != "op";
}

}  // namespace

Workspace::Workspace(const fs::path& root) : root_(fs::absolute(root / "").lexically_normal().parent_path()) {
  std::error_code unreadable;
  if (!fs::exists(root_, unreadable) || fs::is_directory(root_, unreadable)) return;
  throw InputError({.rule = "PRJ001",
                    .where = display_path(root_),
                    .what = "a workspace is a folder, and this is a file",
                    .fix = "give -C the folder that holds, or is to hold, ops/ and models/"});
}

std::vector<std::string> Workspace::operators() const {
  return folders_with(root_ / "ops", "op.yaml");
}

std::vector<std::string> Workspace::models() const {
  return folders_with(root_ / "models", ".");
}

fs::path Workspace::require_operator(const std::string& name) const {
  const std::vector<std::string> known = operators();
  if (std::ranges::find(known, name) != known.end()) {
    check_operator_name(name);
    return op_folder(name);
  }
  const bool lacks_config = is_operator_name(name) && fs::is_directory(op_folder(name));
  const std::string otherwise = known.empty() ? "make one with new-op" : "the operators are " + join(known);
  throw InputError({.rule = "PRJ002",
                    .where = display_path(root_ / "ops"),
                    .what = lacks_config ? sformat("the folder {} has no op.yaml", quote(name))
                                         : sformat("there is no operator {}", quote(name)),
                    .fix = lacks_config ? "restore that file; docs/reference/formats.md describes it"
                                        : did_you_mean(name, known, otherwise)});
}

void Workspace::require_new_operator(const std::string& name) const {
  check_operator_name(name);
  if (!fs::exists(fs::symlink_status(op_folder(name)))) return;
  throw InputError({.rule = "PRJ004",
                    .where = display_path(op_folder(name)),
                    .what = sformat("the operator {} already exists", quote(name)),
                    .fix = "choose another name, or remove that folder first"});
}

void check_operator_name(const std::string& name) {
  if (is_operator_name(name)) return;
  std::string suggestion = to_identifier(name);
  if (!is_operator_name(suggestion))
    suggestion = to_identifier("my_" + suggestion.substr(0, kLongestName / 2));
  throw InputError(
      {.rule = "PRJ003",
       .where = "NAME",
       .what = sformat("{} cannot be an operator's name, which is also that of a C++ function", quote(name)),
       .fix = sformat("use up to {} letters, digits and single underscores, a letter first, and no reserved "
                      "word: {}, for example",
                      kLongestName, suggestion)});
}

void check_domain(const std::string& domain) {
  const bool reserved = domain == "ai.onnx" || domain.starts_with("ai.onnx.") || domain == "com.microsoft";
  if (!domain.empty() && !reserved && std::ranges::all_of(split(domain, '.'), graph::is_safe_identifier))
    return;
  throw InputError({.rule = "PRJ003",
                    .where = "--domain",
                    .what = sformat("{} cannot be the domain of a custom operator", quote(domain)),
                    .fix = "use identifiers of your own joined by dots, such as mydomain or com.example"});
}

}  // namespace opsmith::project
