#include "base/zip.h"

#include <archive.h>
#include <archive_entry.h>

#include <array>
#include <clocale>
#include <memory>

#include "base/diagnostic.h"
#include "base/text.h"

namespace opsmith {
namespace {

using Archive = std::unique_ptr<archive, int (*)(archive*)>;

/// libarchive converts names through the thread's locale, and tensor names are UTF-8 whatever the user's is.
class Utf8Locale {
 public:
  Utf8Locale() : utf8_(newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr)), previous_(uselocale(utf8_)) {}
  Utf8Locale(const Utf8Locale&) = delete;
  Utf8Locale& operator=(const Utf8Locale&) = delete;
  ~Utf8Locale() {
    uselocale(previous_);
    if (utf8_ != nullptr) freelocale(utf8_);
  }

 private:
  locale_t utf8_;
  locale_t previous_;
};

la_ssize_t append_to_string(archive* /*writer*/, void* target, const void* data, std::size_t size) {
  static_cast<std::string*>(target)->append(static_cast<const char*>(data), size);
  return static_cast<la_ssize_t>(size);
}

}  // namespace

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
  const Utf8Locale locale;
  std::string bytes;
  const Archive writer(archive_write_new(), archive_write_free);
  const auto check = [&](la_ssize_t status) {
    if (status < ARCHIVE_WARN) throw std::runtime_error(archive_error_string(writer.get()));
  };
  check(archive_write_set_format_zip(writer.get()));
  check(archive_write_zip_set_compression_store(writer.get()));
  check(archive_write_set_bytes_per_block(writer.get(), 0));
  check(archive_write_open2(writer.get(), &bytes, nullptr, append_to_string, nullptr, nullptr));
  for (const auto& [name, contents] : members) {
    const std::unique_ptr<archive_entry, void (*)(archive_entry*)> entry(archive_entry_new(),
                                                                         archive_entry_free);
    archive_entry_set_pathname(entry.get(), name.c_str());
    archive_entry_set_mode(entry.get(), AE_IFREG | 0644);
    archive_entry_set_size(entry.get(), std::ssize(contents));
    check(archive_write_header(writer.get(), entry.get()));
    check(archive_write_data(writer.get(), contents.data(), contents.size()));
  }
  check(archive_write_close(writer.get()));
  write_file(path, bytes);
}

}  // namespace opsmith
