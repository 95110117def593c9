#pragma once
#include <string>

#include "base/files.h"

namespace opsmith {

/// A .tar.gz with the files of `folder` under the name `top`. Its bytes depend on their names and contents
/// alone.
[[nodiscard]] std::string pack_tarball(const fs::path& folder, const std::string& top);

/// Unpacks a .tar or .tar.gz into the empty `folder`. Throws InputError IO005 if it is damaged, or if a
/// member is a link or a device, comes twice, or would leave the folder, and LIM001 if it is too large.
void unpack_tarball(const fs::path& tarball, const fs::path& folder);

}  // namespace opsmith
