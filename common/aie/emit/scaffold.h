#pragma once
#include <nlohmann/json_fwd.hpp>
#include <string>
#include <vector>

#include "base/files.h"

namespace opsmith::aie {

/// Renders the template scaffold/<name>.inja with `data`.
[[nodiscard]] std::string render(const std::string& name, const nlohmann::json& data);

/// The kernel, the tiler and the YAML of the operator `data["name"]`, from the templates in these folders.
[[nodiscard]] FileSet render_files(const nlohmann::json& data, const std::string& kernel_folder,
                                   const std::string& tiler_folder);

/// The head of a kernel function, laid out as clang-format would. The type parameters are In (or In1 and In2)
/// and Out, and the buffers in (or in1 and in2) and out. Only an output that is held is asynchronous.
[[nodiscard]] std::string kernel_signature(const std::string& function, int inputs, const std::string& params,
                                           bool holds_output = false);

/// A call that is one item of a Python list, laid out as ruff would. `tail` follows it.
[[nodiscard]] std::string wrapped_call(const std::string& function, const std::vector<std::string>& arguments,
                                       const std::string& tail);

}  // namespace opsmith::aie
