#include "base/write_failure.h"

#include <algorithm>
#include <fstream>

#include "base/text.h"

namespace opsmith {

WriteError write_error(const fs::path& path, std::error_code reason) {
  return WriteError(
      {.rule = "IO002",
       .where = display_path(path),
       .what = sformat("cannot write here: {}", reason.message()),
       .fix = is_lack_of_room(reason)
                  ? "make room on this disk, and run the command again; build/cache may be deleted"
                  : "check the path and its permissions"},
      reason);
}

bool has_write_error(const Diagnostics& diagnostics) {
  return std::ranges::count(diagnostics, "IO002", &Diagnostic::rule) > 0;
}

bool is_lack_of_room(std::error_code reason) {
  return reason.value() == ENOSPC || reason.value() == EDQUOT || reason.value() == EFBIG;
}

void throw_if_out_of_room(std::string_view program, int exit_code) {
  const std::error_code reason(exit_code, std::generic_category());
  if (!is_lack_of_room(reason)) return;
  throw InputError(
      {.rule = "IO002",
       .what = sformat("{} cannot write its files: {}", program, reason.message()),
       .fix = sformat("make room in the workspace's build/ and in {}, and run the command again; build/cache "
                      "may be deleted",
                      system_temporary_folder().string())});
}

void append_file(const fs::path& path, std::string_view contents) {
  std::ofstream stream(path, std::ios::binary | std::ios::app);
  stream << contents;
  stream.close();
  if (!stream) throw write_error(path, {errno, std::generic_category()});
}

}  // namespace opsmith
