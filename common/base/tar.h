#pragma once
#include <vector>

#include "base/files.h"

namespace opsmith {

/// Whether `name` is relative and has no "..", so that it stays in any folder that it is appended to.
[[nodiscard]] bool stays_inside(const fs::path& name);

/// The names of the files below `folder`, relative to it and sorted.
[[nodiscard]] std::vector<std::string> files_below(const fs::path& folder);

/// A .tar.gz with the files of `folder` under the name `top`. Its bytes depend on their names and contents
/// alone.
[[nodiscard]] std::string pack_tarball(const fs::path& folder, const std::string& top);

/// Unpacks a .tar or .tar.gz into the empty `folder`. Throws InputError IO005 if it is damaged, or if a
/// member is a link or a device, comes twice, or would leave the folder, and LIM001 if it is too large.
void unpack_tarball(const fs::path& tarball, const fs::path& folder);

}  // namespace opsmith
