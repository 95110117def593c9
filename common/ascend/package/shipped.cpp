#include "ascend/package/shipped.h"

#include "base/installation.h"
#include "base/paths.h"
#include "templates/render.h"

namespace opsmith::ascend {

FileSet render_folder(const std::string& folder, const nlohmann::json& data) {
  FileSet files;
  for (fs::path name : files_below(installation::share("scaffold") / folder)) {
    if (name.extension() != ".inja") continue;
    name.replace_extension();
    files[name] = render(folder / name, data);
  }
  return files;
}

}  // namespace opsmith::ascend
