#pragma once
#include "base/files.h"

// Zip archives, held in memory: a member's name is a key and never a path.
namespace opsmith {

/// Throws InputError IO004 if `path` is not a whole zip archive.
[[nodiscard]] FileSet read_zip(const fs::path& path);

/// Uncompressed and without dates, so equal members give equal bytes.
void write_zip(const fs::path& path, const FileSet& members);

}  // namespace opsmith
