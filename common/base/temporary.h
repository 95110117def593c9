#pragma once
#include "base/files.h"

// Work in progress lies under a hidden name, and its process holds a lock on it. One that nobody holds was
// left by a killed process, and is removed by the next process that makes a temporary in the same folder.
namespace opsmith {

/// For a .gitignore.
constexpr std::string_view kTemporaryPattern = ".opsmith-tmp-*";

/// Makes an empty file or folder in `parent`, and holds it until it is released. Sets `reason` if it cannot.
[[nodiscard]] fs::path claim_temporary(const fs::path& parent, fs::file_type type, std::error_code& reason);

/// Removes whatever still has this name.
void release_temporary(const fs::path& path);

}  // namespace opsmith
