#pragma once
#include <nlohmann/json_fwd.hpp>
#include <string>

#include "base/files.h"

namespace opsmith::aie {

/// Renders the template scaffold/<name>.inja with `data`.
[[nodiscard]] std::string render(const std::string& name, const nlohmann::json& data);

/// The kernel, the tiler and the YAML of the operator `data["name"]`, from the templates of one family.
[[nodiscard]] FileSet render_family(const std::string& family, const nlohmann::json& data);

/// The head of a kernel function with synchronous ports, laid out as clang-format would. The type parameters
/// are In (or In1 and In2) and Out, and the buffers in (or in1 and in2) and out.
[[nodiscard]] std::string kernel_signature(const std::string& function, int inputs,
                                           const std::string& params);

}  // namespace opsmith::aie
