#include "aie/emit/scaffold.h"

#include <nlohmann/json.hpp>

#include "base/text.h"
#include "templates/render.h"

namespace opsmith::aie {

FileSet render_files(const nlohmann::json& data, const std::string& kernel_folder,
                     const std::string& tiler_folder) {
  const std::string name = data.at("name");
  return {{name + ".cpp", render(sformat("aie/{}/kernel.cpp", kernel_folder), data)},
          {name + "_tiling.py", render(sformat("aie/{}/tiler.py", tiler_folder), data)},
          {name + ".yaml", render("aie/operator.yaml", data)}};
}

}  // namespace opsmith::aie
