#pragma once
#include <string>
#include <string_view>

#include "base/diagnostic.h"
#include "base/files.h"

// Makes diagnostics point at the user's own files.
namespace opsmith::aie {

/// The first error in a compiler's output, placed at the line of the user's code that led to it.
/// `file` is the kernel, relative to its operator's folder, as is the place.
[[nodiscard]] Diagnostic compile_error(std::string_view output, const std::string& file);

/// Turns places of the form "library+0x12,0x34", which the simulator reports, into the innermost line of the
/// user's code, and puts `folder` before places that name one of its files.
[[nodiscard]] Diagnostics placed_in(const fs::path& folder, Diagnostics diagnostics);

}  // namespace opsmith::aie
