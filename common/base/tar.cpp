#include "base/tar.h"

#include <algorithm>
#include <array>

#include "base/diagnostic.h"
#include "base/libarchive.h"
#include "base/text.h"

namespace opsmith {

bool stays_inside(const fs::path& name) {
  return name.is_relative() && std::ranges::find(name, "..") == name.end();
}

std::vector<std::string> files_below(const fs::path& folder) {
  std::vector<std::string> names;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(folder)) {
    if (entry.is_regular_file()) names.push_back(entry.path().lexically_relative(folder));
  }
  std::ranges::sort(names);
  return names;
}

std::string pack_tarball(const fs::path& folder, const std::string& top) {
  ArchiveWriter writer([](archive* format) {
    return std::min({archive_write_set_format_pax_restricted(format), archive_write_add_filter_gzip(format),
                     archive_write_set_options(format, "gzip:!timestamp")});
  });
  for (const std::string& name : files_below(folder))
    writer.add(fs::path(top) / name, read_file(folder / name));
  return writer.finish();
}

void unpack_tarball(const fs::path& tarball, const fs::path& folder) {
  const Utf8Locale locale;
  const std::string bytes = read_file(tarball);
  const Archive reader(archive_read_new(), archive_read_free);
  const auto refusal = [&](const std::string& what) {
    return InputError({.rule = "IO005",
                       .where = display_path(tarball),
                       .what = what,
                       .fix = "copy it again, or make it again with `release --archive`"});
  };
  const auto check = [&](la_ssize_t status) {
    if (status >= 0) return status;
    const char* reason = archive_error_string(reader.get());
    throw refusal(sformat("this is not a whole .tar.gz file: {}", reason ? reason : "it is damaged"));
  };
  check(archive_read_support_format_tar(reader.get()));
  check(archive_read_support_filter_gzip(reader.get()));
  check(archive_read_open_memory(reader.get(), bytes.data(), bytes.size()));
  archive_entry* entry = nullptr;
  std::array<char, 1 << 16> block{};
  while (check(archive_read_next_header(reader.get(), &entry)) != ARCHIVE_EOF) {
    const char* stored_name = archive_entry_pathname(entry);
    const std::string name = stored_name != nullptr ? stored_name : "";
    if (!stays_inside(name)) throw refusal(sformat("the member {} would leave its folder", quote(name)));
    if (archive_entry_filetype(entry) == AE_IFDIR) continue;
    if (archive_entry_filetype(entry) != AE_IFREG || archive_entry_hardlink(entry) != nullptr)
      throw refusal(sformat("the member {} is not a plain file", quote(name)));
    if (fs::exists(folder / name)) throw refusal(sformat("the member {} comes twice", quote(name)));
    std::string contents;
    while (const la_ssize_t size = check(archive_read_data(reader.get(), block.data(), block.size())))
      contents.append(block.data(), size);
    write_file(folder / name, contents);
  }
}

}  // namespace opsmith
