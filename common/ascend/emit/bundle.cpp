#include "ascend/emit/emit.h"
#include "base/installation.h"
#include "base/paths.h"
#include "base/text.h"

namespace opsmith::ascend {
namespace {

void add_with_library(FileSet& files, const fs::path& name, const std::string& text) {
  if (!files.emplace(name, text).second) return;
  constexpr std::string_view kInclude = "#include \"";
  for (const std::string& line : split(text, '\n')) {
    if (!line.starts_with(kInclude)) continue;
    const fs::path included = line.substr(kInclude.size(), line.find('"', kInclude.size()) - kInclude.size());
    const fs::path source = installation::share("ascend_oplib") / included.filename();
    if (fs::is_regular_file(source))
      add_with_library(files, (name.parent_path() / included).lexically_normal(), read_text(source));
  }
}

}  // namespace

FileSet bundle(const fs::path& folder) {
  FileSet own;
  for (const std::string side : {"op_host", "op_kernel"}) {
    if (!fs::is_directory(folder / side)) continue;
    for (const std::string& name : files_below(folder / side)) {
      if (name.starts_with('.') || name.ends_with('~')) continue;
      // Other files, such as a picture, need not be text.
      const bool is_source = name.ends_with(".cpp") || name.ends_with(".h");
      own[side + "/" + name] =
          is_source ? read_source(folder / side / name) : read_text(folder / side / name);
    }
  }
  FileSet files;
  for (const auto& [name, text] : own) add_with_library(files, name, text);
  // The operator's own copy of a library header prevails.
  own.merge(files);
  return own;
}

}  // namespace opsmith::ascend
