#include "base/zip.h"

#include <algorithm>
#include <array>

#include "base/diagnostic.h"
#include "base/libarchive.h"
#include "base/text.h"

namespace opsmith {

FileSet read_zip(const fs::path& path) {
  const Utf8Locale locale;
  const std::string bytes = read_file(path);
  const Archive reader(archive_read_new(), archive_read_free);
  const auto check = [&](la_ssize_t status) {
    if (status >= 0) return status;
    const char* reason = archive_error_string(reader.get());
    throw InputError({.rule = "IO004",
                      .where = display_path(path),
                      .what = sformat("this is not a whole npz file: {}", reason ? reason : "it is damaged"),
                      .fix = "save it again with numpy.savez"});
  };
  check(archive_read_support_format_zip_seekable(reader.get()));
  check(archive_read_open_memory(reader.get(), bytes.data(), bytes.size()));
  FileSet members;
  archive_entry* entry = nullptr;
  std::array<char, 1 << 16> block{};
  while (check(archive_read_next_header(reader.get(), &entry)) != ARCHIVE_EOF) {
    std::string& contents = members[archive_entry_pathname(entry)];
    while (const la_ssize_t size = check(archive_read_data(reader.get(), block.data(), block.size()))) {
      contents.append(block.data(), size);
    }
  }
  return members;
}

void write_zip(const fs::path& path, const FileSet& members) {
  ArchiveWriter writer([](archive* format) {
    return std::min({archive_write_set_format_zip(format), archive_write_zip_set_compression_store(format)});
  });
  for (const auto& [name, contents] : members) writer.add(name, contents);
  write_file(path, writer.finish());
}

}  // namespace opsmith
