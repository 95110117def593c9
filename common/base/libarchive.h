#pragma once
#include <archive.h>
#include <archive_entry.h>

#include <clocale>
#include <memory>
#include <string>

// What zip.cpp and tar.cpp share. No other module includes this.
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
