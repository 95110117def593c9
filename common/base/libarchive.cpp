#include "base/libarchive.h"

#include <stdexcept>

namespace opsmith {
namespace {

la_ssize_t append_to_string(archive* /*writer*/, void* target, const void* data, std::size_t size) {
  static_cast<std::string*>(target)->append(static_cast<const char*>(data), size);
  return static_cast<la_ssize_t>(size);
}

}  // namespace

ArchiveWriter::ArchiveWriter(int (*set_format)(archive*)) {
  check(set_format(writer_.get()));
  check(archive_write_set_bytes_per_block(writer_.get(), 0));
  check(archive_write_open2(writer_.get(), &bytes_, nullptr, append_to_string, nullptr, nullptr));
}

void ArchiveWriter::add(const std::string& name, const std::string& contents) {
  const std::unique_ptr<archive_entry, void (*)(archive_entry*)> entry(archive_entry_new(),
                                                                       archive_entry_free);
  archive_entry_set_pathname(entry.get(), name.c_str());
  archive_entry_set_mode(entry.get(), AE_IFREG | 0644);
  archive_entry_set_size(entry.get(), std::ssize(contents));
  check(archive_write_header(writer_.get(), entry.get()));
  check(archive_write_data(writer_.get(), contents.data(), contents.size()));
}

std::string ArchiveWriter::finish() {
  check(archive_write_close(writer_.get()));
  return std::move(bytes_);
}

void ArchiveWriter::check(la_ssize_t status) const {
  if (status < ARCHIVE_WARN) throw std::runtime_error(archive_error_string(writer_.get()));
}

}  // namespace opsmith
