#pragma once
#include <nlohmann/json_fwd.hpp>
#include <string>

#include "base/files.h"

namespace opsmith::aie {

/// The head of a kernel function. The type parameters are In (or In1 and In2) and Out, and the buffers in (or
/// in1 and in2) and out. Only ports that are held are asynchronous: `held_inputs` inputs from in<first_held>
/// on, and the output if `holds_output`.
[[nodiscard]] std::string kernel_signature(const std::string& function, int inputs, const std::string& params,
                                           bool holds_output = false, int held_inputs = 0,
                                           int first_held = 1);

/// The kernel, the tiler and the YAML of the operator `data["name"]`, from the templates in this folder.
[[nodiscard]] FileSet render_files(const nlohmann::json& data, const std::string& folder);

}  // namespace opsmith::aie
