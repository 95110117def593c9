#pragma once
#include <string>

#include "base/files.h"
#include "base/limit.h"

// Reading a user's file, which may be of any size.
namespace opsmith {

/// Parsed, a file of settings takes some hundred times its size.
inline constexpr Limit kSettingsBytes{"bytes in a file of settings", 2 << 20,
                                      "check that this is the right file; if so, shorten its lists"};
inline constexpr Limit kTextBytes{"bytes in a text file", 64 << 20, "check that this is the right file"};

/// Throws InputError LIM001 if the file is larger than `limit`. A missing file, or a pipe, has no size and
/// passes.
void require_size_within(const fs::path& path, const Limit& limit);

/// read_file, after that check.
[[nodiscard]] std::string read_within(const fs::path& path, const Limit& limit);

}  // namespace opsmith
