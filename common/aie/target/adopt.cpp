#include "aie/target/aie_target.h"

#include <algorithm>
#include <set>

#include "aie/tiler/operator_config.h"
#include "base/diagnostic.h"
#include "base/paths.h"
#include "base/text.h"

namespace opsmith::aie {
namespace {

bool is_operator_yaml(const fs::path& path) {
  if (path.extension() != ".yaml" && path.extension() != ".yml") return false;
  const std::string text = read_file(path);
  return text.find("tiling") != std::string::npos || text.find("ml_adf_header") != std::string::npos;
}

InputError unadoptable(const fs::path& source, const std::string& what) {
  return InputError(
      {.rule = "GEN002",
       .where = display_path(source),
       .what = what,
       .fix = "give --from the operator's YAML file, or the folder that holds it, its tiler and its kernel"});
}

fs::path find_operator_yaml(const fs::path& source) {
  if (!fs::is_directory(source)) return source;
  std::set<std::string> found;
  for (const std::string& file : files_below(source)) {
    if (is_operator_yaml(source / file)) found.insert(display_path(source / file));
  }
  if (found.empty()) throw unadoptable(source, "no YAML file here names a tiler");
  if (found.size() > 1)
    throw unadoptable(source, sformat("there are several operators here: {}", join(found)));
  return *found.begin();
}

}  // namespace

FileSet AieTarget::adopt(const fs::path& source, const std::string& name) const {
  const OperatorConfig config = read_operator_config(fs::absolute(find_operator_yaml(source)));
  const fs::path folder = config.path.parent_path();
  // Which kernel files the tiler names is known only per shape, so all sources come along.
  const std::set<fs::path> extensions{".cpp", ".cc", ".h", ".hpp", ".inc", ".pdll"};
  FileSet files{{name + ".yaml", read_file(config.path)}};
  for (const fs::path file : files_below(folder)) {
    if (extensions.contains(file.extension()) || file.filename() == config.tiling.filename())
      files[file] = read_file(folder / file);
  }
  if (!files.contains(config.tiling.lexically_normal().lexically_relative(folder.lexically_normal()))) {
    throw unadoptable(config.path,
                      sformat("its tiler {} is not in its folder", quote(config.tiling.string())));
  }
  return files;
}

}  // namespace opsmith::aie
