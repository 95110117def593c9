#pragma once
#include <nlohmann/json_fwd.hpp>
#include <string>

#include "base/files.h"

namespace opsmith::aie {

/// The kernel, the tiler and the YAML of the operator `data["name"]`, from the templates in these folders.
[[nodiscard]] FileSet render_files(const nlohmann::json& data, const std::string& kernel_folder,
                                   const std::string& tiler_folder);

}  // namespace opsmith::aie
