#pragma once
#include <optional>

#include "base/diagnostic.h"
#include "base/files.h"

namespace opsmith {

/// IO002, with the system's reason.
[[nodiscard]] InputError write_error(const fs::path& path, std::error_code reason);

/// Whether they report a write that failed, which is no fault of an operator's and must end the command.
[[nodiscard]] bool has_write_error(const Diagnostics& diagnostics);

/// The error number, if `text` has the system's words for a full disk, a quota or a limit on a file's size.
[[nodiscard]] std::optional<int> lack_of_room(std::string_view text);

/// Throws InputError IO002 if `last_words`, those of a program that failed, tell of a lack of room.
void throw_if_out_of_room(const fs::path& program, std::string_view last_words);

/// Adds to the end of a file that no one reads yet. Throws InputError IO002.
void append_file(const fs::path& path, std::string_view contents);

}  // namespace opsmith
