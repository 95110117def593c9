#pragma once
#include <string>
#include <vector>

// Private to this module: keeps generated lines within the formatters' limit.
namespace opsmith::aie {

/// The head of a kernel function, laid out as clang-format would. The type parameters are In (or In1 and In2)
/// and Out, and the buffers in (or in1 and in2) and out. Only ports that are held are asynchronous: the first
/// `held_inputs` inputs, and the output if `holds_output`.
[[nodiscard]] std::string kernel_signature(const std::string& function, int inputs, const std::string& params,
                                           bool holds_output = false, int held_inputs = 0);

/// A call that is one item of a Python list, laid out as ruff would. `tail` follows it.
[[nodiscard]] std::string wrapped_call(const std::string& function, const std::vector<std::string>& arguments,
                                       const std::string& tail);

[[nodiscard]] bool fits_function_body(const std::string& line);

/// The lines of a function's body, with long calls broken between their arguments.
[[nodiscard]] std::vector<std::string> wrapped_statements(const std::vector<std::string>& lines);

/// The same for a formula in the comment that opens a kernel.
[[nodiscard]] std::vector<std::string> wrapped_comment(const std::vector<std::string>& lines);

}  // namespace opsmith::aie
