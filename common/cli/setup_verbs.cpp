#include <algorithm>
#include <map>

#include "base/installation.h"
#include "base/text.h"
#include "cli/verb.h"
#include "flow/workspace_files.h"

namespace opsmith::cli {
namespace {

const std::string kShells = "bash|zsh";

Outcome plain_text(const std::string& text) {
  return {.ok = true, .text = text, .json = {{"ok", true}, {"text", text}, {"diagnostics", Diagnostics{}}}};
}

Outcome run_init(const Context& context, const Arguments& arguments) {
  arguments.require_with("force", {"skill", "skill-dir"});
  flow::InitRequest request{.skills = arguments.text("skill-dir"), .force = arguments.has("force")};
  if (arguments.has("skill") && !request.skills) request.skills = ".claude/skills";
  const project::Workspace workspace(context.workspace.root() / arguments.text("[DIR]").value_or("."));
  return outcome_of(flow::init_workspace(workspace, request));
}

Outcome run_rules(const Context& /*context*/, const Arguments& /*arguments*/) {
  return plain_text(flow::make_rules() + '\n');
}

Outcome run_manual(const Context& /*context*/, const Arguments& arguments) {
  // A page is named without its folder, so no two pages may have the same file name.
  std::map<std::string, fs::path> files;
  for (const fs::path& file : fs::recursive_directory_iterator(installation::share("docs"))) {
    if (file.extension() == ".md") files.emplace(file.stem().string(), file);
  }
  std::vector<std::string> pages;
  for (const auto& entry : files) pages.push_back(entry.first);
  const std::optional<std::string> page = arguments.text("[PAGE]");
  if (!page) return plain_text(join(pages, "\n") + '\n');
  // Diagnostics name a page as docs/guide/scan.md.
  const std::string name = fs::path(*page).stem();
  if (!files.contains(name)) {
    throw usage_error(sformat("the manual has no page {}", quote(*page)),
                      did_you_mean(name, pages, "choose from: " + join(pages)));
  }
  return plain_text(read_file(files.at(name)));
}

Outcome run_completion(const Context& /*context*/, const Arguments& arguments) {
  const std::string shell = arguments.required(kShells);
  if (std::ranges::count(split(kShells, '|'), shell) == 0)
    throw usage_error(sformat("there is no completion for {}", quote(shell)), "choose bash or zsh");
  return plain_text(read_file(installation::share("scaffold/completion") / ("opsmith." + shell)));
}

}  // namespace

std::vector<Verb> setup_verbs() {
  return {
      {.name = "init",
       .summary = "Start a workspace with the Make verbs, here or in DIR",
       .operands = {"[DIR]"},
       .options = {{"skill", "", "also install the skill for coding assistants, in .claude/skills"},
                   {"skill-dir", "DIR", "install it in this folder of the workspace instead"},
                   {"force", "", "replace a skill file that differs"}},
       .example = "init my_operators --skill",
       .run = run_init},
      {.name = "rules",
       .summary = "Print where the Make rules are, for the `include` of a workspace's Makefile",
       .example = "rules",
       .run = run_rules},
      {.name = "manual",
       .summary = "Print a page of the manual, or list the pages",
       .operands = {"[PAGE]"},
       .example = "manual kernels",
       .run = run_manual},
      {.name = "completion",
       .summary = "Print the script that makes a shell complete opsmith's verbs, options and names",
       .operands = {kShells},
       .example = "completion bash",
       .run = run_completion},
  };
}

}  // namespace opsmith::cli
