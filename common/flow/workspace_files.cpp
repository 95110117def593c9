#include "flow/workspace_files.h"

#include "base/installation.h"
#include "base/temporary.h"
#include "base/text.h"

namespace opsmith::flow {
namespace {

constexpr std::string_view kAskForRules = "opsmith rules";

std::string workspace_template(const fs::path& name) {
  return read_file(installation::share("scaffold/workspace") / name);
}

/// As a word of what $(shell) gives to `include`.
std::string make_word(const fs::path& path) {
  return join(split(path.string(), ' '), "\\ ");
}

/// In a Makefile's own text, Make would also expand a $ and end the line at a #.
std::string makefile_word(const fs::path& path) {
  return join(split(join(split(make_word(path), '$'), "$$"), '#'), "\\#");
}

bool asks_for_rules(const fs::path& makefile) {
  return fs::is_regular_file(makefile) && read_file(makefile).find(kAskForRules) != std::string::npos;
}

Diagnostic kept_file(const fs::path& path, const std::string& what, const std::string& fix) {
  return {
      .rule = "INI001", .severity = Severity::Warning, .where = display_path(path), .what = what, .fix = fix};
}

}  // namespace

report::Written init_workspace(const project::Workspace& workspace, const InitRequest& request) {
  report::Written written{.next = "make help"};
  const auto write = [&](const fs::path& path, const std::string& contents) {
    write_file(path, contents);
    written.files.push_back(path);
    written.summary.push_back("Wrote " + display_path(path));
  };

  const fs::path makefile = workspace.root() / "Makefile";
  if (!fs::exists(makefile)) {
    write(makefile, workspace_template("Makefile"));
  } else if (!asks_for_rules(makefile)) {
    written.diagnostics.push_back(kept_file(makefile,
                                            "this Makefile was kept, and does not ask opsmith for its rules",
                                            sformat("add the line `include $(shell {})`", kAskForRules)));
  }
  if (const fs::path ignored = workspace.root() / ".gitignore"; !fs::exists(ignored))
    write(ignored, sformat("/build/\n{}\n", kTemporaryPattern));
  for (const char* folder : {"ops", "models"}) fs::create_directories(workspace.root() / folder);

  if (request.skills) {
    const fs::path path = workspace.root() / *request.skills / "opsmith/SKILL.md";
    const std::string skill = workspace_template("SKILL.md");
    if (!fs::exists(path) || request.force) {
      write(path, skill);
    } else if (read_file(path) != skill) {
      written.diagnostics.push_back(
          kept_file(path, "this skill was kept, and differs from this opsmith's", "replace it with --force"));
    }
  }
  written.summary.push_back(sformat("{} is a workspace.", workspace.root().string()));
  return written;
}

std::string make_rules() {
  std::vector<std::string> words;
  for (const char* name : {"verbs.mk", "help.mk", "workspace.mk"})
    words.push_back(make_word(installation::share(name)));
  return join(words, " ");
}

std::string operator_makefile(const project::Workspace& workspace) {
  // Only a checkout has op.mk, which builds opsmith first and so needs none on PATH.
  const fs::path checkout_rules = installation::share("op.mk");
  if (!fs::exists(checkout_rules) || asks_for_rules(workspace.root() / "Makefile"))
    return workspace_template("Makefile");
  // By a relative path inside the checkout, so that the folder can be committed.
  const fs::path rules = fs::canonical(checkout_rules);
  const fs::path relative = rules.lexically_relative(fs::weakly_canonical(workspace.root()));
  return sformat("include {}\n", makefile_word(*relative.begin() == ".." ? rules : "../.." / relative));
}

}  // namespace opsmith::flow
