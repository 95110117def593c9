#include "aie/emit/scaffold.h"

#include <inja/inja.hpp>

#include "base/installation.h"
#include "base/text.h"

namespace opsmith::aie {

std::string render(const std::string& name, const nlohmann::json& data) {
  inja::Environment environment;
  // Inja's own mark for a line of code is Markdown's for a heading.
  environment.set_line_statement("%%");
  return environment.render(read_file(installation::share("scaffold") / (name + ".inja")), data);
}

FileSet render_files(const nlohmann::json& data, const std::string& kernel_folder,
                     const std::string& tiler_folder) {
  const std::string name = data.at("name");
  return {{name + ".cpp", render(sformat("aie/{}/kernel.cpp", kernel_folder), data)},
          {name + "_tiling.py", render(sformat("aie/{}/tiler.py", tiler_folder), data)},
          {name + ".yaml", render("aie/operator.yaml", data)}};
}

}  // namespace opsmith::aie
