#pragma once
#include <system_error>

#include "base/diagnostic.h"
#include "base/files.h"

namespace opsmith {

/// IO002, with the system's reason.
struct WriteError : InputError {
  WriteError(Diagnostic diagnostic, std::error_code why) : InputError(std::move(diagnostic)), reason(why) {}
  std::error_code reason;
};

[[nodiscard]] WriteError write_error(const fs::path& path, std::error_code reason);

/// Whether they report a write that failed, which is no fault of an operator's and must end the command.
[[nodiscard]] bool has_write_error(const Diagnostics& diagnostics);

/// A full disk, a quota or a limit on a file's size.
[[nodiscard]] bool is_lack_of_room(std::error_code reason);

/// A program of ours that has no room for its files, and so none for a report, exits with the error's number.
/// Throws InputError IO002 if `exit_code` is such a number.
void throw_if_out_of_room(std::string_view program, int exit_code);

/// Adds to the end of a file that no one reads yet. Throws InputError IO002.
void append_file(const fs::path& path, std::string_view contents);

}  // namespace opsmith
