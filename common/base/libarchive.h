#pragma once
#include <archive.h>
#include <archive_entry.h>

#include <clocale>
#include <memory>
#include <optional>
#include <string>

#include "base/diagnostic.h"
#include "base/files.h"

// What npz.cpp and tar.cpp share. No other module includes this.
namespace opsmith {

using Archive = std::unique_ptr<archive, int (*)(archive*)>;

/// libarchive converts names through the thread's locale, and ours are UTF-8 whatever the user's is.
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

/// Reads a user's archive member by member, and refuses one that would unpack without end (LIM001).
class ArchiveReader {
 public:
  /// `set_format` allows a format and a compression, and returns libarchive's status. `damaged` is thrown
  /// if the file is not of that format, with the reason added to its `what`.
  ArchiveReader(const fs::path& path, int (*set_format)(archive*), Diagnostic damaged);

  /// Moves to the next member. False after the last.
  [[nodiscard]] bool next();

  [[nodiscard]] std::string name() const;
  [[nodiscard]] bool is_folder() const;
  /// Neither a link nor a device.
  [[nodiscard]] bool is_plain_file() const;
  /// What the members so far unpack to, this one included.
  [[nodiscard]] std::int64_t unpacked_bytes() const { return unpacked_bytes_; }
  [[nodiscard]] std::string contents();

 private:
  la_ssize_t check(la_ssize_t status) const;
  [[noreturn]] void refuse(const char* reason) const;
  void require_modest_growth(std::int64_t unpacked, std::int64_t packed) const;

  Utf8Locale locale_;
  Diagnostic damaged_;
  /// Empty for a pipe.
  std::optional<std::int64_t> file_bytes_;
  Archive reader_{archive_read_new(), archive_read_free};
  archive_entry* entry_ = nullptr;
  std::int64_t members_ = 0;
  std::int64_t unpacked_bytes_ = 0;
};

/// Writes an archive into memory. A member has no date and no owner, and always the same mode.
class ArchiveWriter {
 public:
  /// `set_format` chooses the format and the compression, and returns libarchive's status.
  explicit ArchiveWriter(int (*set_format)(archive*));

  void add(const std::string& name, const std::string& contents);
  [[nodiscard]] std::string finish();

 private:
  void check(la_ssize_t status) const;

  Utf8Locale locale_;
  std::string bytes_;
  Archive writer_{archive_write_new(), archive_write_free};
};

}  // namespace opsmith
