#pragma once
#include <string>
#include <string_view>

#include "base/files.h"

// Where opsmith's own parts are, found from the running program, which sits one folder below the prefix.
namespace opsmith::installation {

[[nodiscard]] std::string_view version();

/// Templates, device headers, the operator library and data: share("scaffold"), share("device").
[[nodiscard]] fs::path share(const fs::path& name);

/// Binaries that only opsmith loads or starts: library("libopsmith_ops.so").
[[nodiscard]] fs::path library(const fs::path& name);

/// A program of the environment: tool("python"), tool("g++").
[[nodiscard]] fs::path tool(const fs::path& name);

/// The running program.
[[nodiscard]] fs::path program();

/// Changes whenever the running program or anything under library() does. Part of most cache keys.
[[nodiscard]] const std::string& build_id();

/// Changes with any package of the environment: the compiler, the assembler, the system's headers.
[[nodiscard]] const std::string& tools_id();

}  // namespace opsmith::installation
