#include "base/write_failure.h"

#include <algorithm>
#include <cstring>
#include <fstream>

#include "base/text.h"

namespace opsmith {

InputError write_error(const fs::path& path, std::error_code reason) {
  return InputError(
      {.rule = "IO002",
       .where = display_path(path),
       .what = sformat("cannot write here: {}", reason.message()),
       .fix = lack_of_room(reason.message())
                  ? "make room on this disk, and run the command again; build/cache may be deleted"
                  : "check the path and its permissions"});
}

bool has_write_error(const Diagnostics& diagnostics) {
  return std::ranges::count(diagnostics, "IO002", &Diagnostic::rule) > 0;
}

std::optional<int> lack_of_room(std::string_view text) {
  for (const int number : {ENOSPC, EDQUOT, EFBIG}) {
    if (text.find(std::strerror(number)) != std::string_view::npos) return number;
  }
  return std::nullopt;
}

void throw_if_out_of_room(const fs::path& program, std::string_view last_words) {
  const std::optional<int> number = lack_of_room(last_words);
  if (!number) return;
  throw InputError(
      {.rule = "IO002",
       .what = sformat("{} cannot write its files: {}", program.filename().string(), std::strerror(*number)),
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
