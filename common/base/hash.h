#pragma once
#include <string>
#include <string_view>
#include <vector>

#include "base/files.h"

namespace opsmith {

/// SHA-256 in hex, for hashes that users see and check with their own tools.
[[nodiscard]] std::string sha256(std::string_view bytes);

/// Of the files' contents, one after another.
[[nodiscard]] std::string sha256_of_files(const std::vector<fs::path>& files);

/// A fast 128-bit hash in hex, for cache keys. The boundaries between parts count.
[[nodiscard]] std::string fingerprint(const std::vector<std::string_view>& parts);

/// The fingerprint of a file's contents, or of the names and contents of all files below a folder.
[[nodiscard]] std::string fingerprint_path(const fs::path& path);

}  // namespace opsmith
