#include "aie/oplib/bundle.h"

#include <optional>
#include <set>

#include "base/installation.h"
#include "base/text.h"

namespace opsmith::aie {
namespace {

/// A file, by the name that messages use: relative to the operator's folder or to the library's.
struct Source {
  fs::path root;
  fs::path name;

  [[nodiscard]] fs::path path() const { return root / name; }
};

std::vector<std::string> lines_of(const Source& source) {
  std::vector<std::string> lines = split(read_source(source.path()), '\n');
  if (!lines.empty() && lines.back().empty()) lines.pop_back();
  return lines;
}

/// What follows `#name` on a line that is that directive.
std::optional<std::string> directive(std::string_view line, std::string_view name) {
  const std::string text = trim(line);
  if (!text.starts_with('#')) return std::nullopt;
  const std::string rest = trim(text.substr(1));
  return rest.starts_with(name) ? std::optional(trim(rest.substr(name.size()))) : std::nullopt;
}

std::optional<Source> included_source(const Source& from, std::string_view line) {
  const std::optional<std::string> target = directive(line, "include");
  if (!target || !target->starts_with('"')) return std::nullopt;
  const fs::path name = target->substr(1, target->find('"', 1) - 1);
  for (const Source& candidate : {Source{from.root, (from.name.parent_path() / name).lexically_normal()},
                                  Source{installation::share("oplib"), name}}) {
    if (fs::is_regular_file(candidate.path())) return candidate;
  }
  return std::nullopt;
}

/// `skipped` holds the files that said `#pragma once`, and those being inlined, which cannot include
/// themselves.
std::string inline_includes(const Source& source, std::set<fs::path>& skipped) {
  const auto line_marker = [&](int line) {
    return sformat("#line {} {}\n", line, quote(source.name.string()));
  };
  skipped.insert(source.path());
  bool is_included_once = false;
  std::string text = line_marker(1);
  int number = 0;
  for (const std::string& line : lines_of(source)) {
    ++number;
    const std::optional<Source> included = included_source(source, line);
    if (directive(line, "pragma") == "once") {
      is_included_once = true;
      text += '\n';
    } else if (!included) {
      text += line + '\n';
    } else if (skipped.contains(included->path())) {
      text += '\n';
    } else {
      text += inline_includes(*included, skipped) + line_marker(number + 1);
    }
  }
  if (!is_included_once) skipped.erase(source.path());
  return text;
}

std::optional<Source> imported_source(std::string_view line) {
  constexpr std::string_view prefix = "from oplib.";
  if (!line.starts_with(prefix)) return std::nullopt;
  const std::string_view rest = line.substr(prefix.size());
  const Source module{installation::share("oplib"), sformat("oplib/{}.py", rest.substr(0, rest.find(' ')))};
  return fs::is_regular_file(module.path()) ? std::optional(module) : std::nullopt;
}

void inline_imports(const Source& source, std::set<fs::path>& inlined, TilerBundle& bundle) {
  const std::vector<std::string> lines = lines_of(source);
  for (std::size_t index = 0; index < lines.size(); ++index) {
    const std::optional<Source> module = imported_source(lines[index]);
    if (!module) {
      bundle.text += lines[index] + '\n';
      bundle.origins.push_back(sformat("{}:{}", source.name.string(), index + 1));
      continue;
    }
    bundle.uses_library = true;
    if (inlined.insert(module->name).second) inline_imports(*module, inlined, bundle);
    if (lines[index].find('(') == std::string::npos) continue;
    while (index + 1 < lines.size() && lines[index].find(')') == std::string::npos) ++index;
  }
}

}  // namespace

std::string bundle_kernel(const fs::path& folder, const std::string& file) {
  std::set<fs::path> skipped;
  return inline_includes({folder, file}, skipped);
}

TilerBundle bundle_tiler(const fs::path& folder, const std::string& file) {
  TilerBundle bundle;
  std::set<fs::path> inlined;
  inline_imports({folder, file}, inlined, bundle);
  return bundle;
}

}  // namespace opsmith::aie
