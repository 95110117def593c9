#include "base/libarchive.h"

#include <algorithm>
#include <array>
#include <stdexcept>

#include "base/limit.h"
#include "base/text.h"

namespace opsmith {
namespace {

constexpr std::size_t kBlockBytes = 1 << 16;

constexpr Limit kArchiveMembers{"members of an archive", 20'000, "check that this is the right file"};
/// Weights shrink by a few times at most, and one repeated byte by a thousand.
constexpr Limit kGrowth{"bytes unpacked per byte of an archive", 200,
                        "if you trust the file, unpack it yourself and give the folder"};
/// Inputs may well be all zeros, as a cache of keys and values is at first.
constexpr std::int64_t kBytesThatMayGrowFreely = 512 << 20;

la_ssize_t append_to_string(archive* /*writer*/, void* target, const void* data, std::size_t size) {
  static_cast<std::string*>(target)->append(static_cast<const char*>(data), size);
  return static_cast<la_ssize_t>(size);
}

}  // namespace

ArchiveReader::ArchiveReader(const fs::path& path, int (*set_format)(archive*), Diagnostic damaged)
    : damaged_(std::move(damaged)) {
  // Throws if there is no such file, which is then not called damaged.
  if (!fs::is_fifo(path)) file_bytes_ = fs::file_size(path);
  check(set_format(reader_.get()));
  check(archive_read_open_filename(reader_.get(), path.c_str(), kBlockBytes));
}

bool ArchiveReader::next() {
  if (check(archive_read_next_header(reader_.get(), &entry_)) == ARCHIVE_EOF) return false;
  require_within(kArchiveMembers, ++members_, damaged_.where);
  // Many small members show their growth here long before they outgrow the whole file.
  require_modest_growth(unpacked_bytes_, archive_filter_bytes(reader_.get(), -1));
  const std::int64_t size = archive_entry_size(entry_);
  if (size < 0 || __builtin_add_overflow(unpacked_bytes_, size, &unpacked_bytes_))
    refuse("a member has an impossible size");
  if (file_bytes_) require_modest_growth(unpacked_bytes_, *file_bytes_);
  return true;
}

std::string ArchiveReader::name() const {
  const char* stored = archive_entry_pathname(entry_);
  return stored != nullptr ? stored : "";
}

bool ArchiveReader::is_folder() const {
  return archive_entry_filetype(entry_) == AE_IFDIR;
}

bool ArchiveReader::is_plain_file() const {
  return archive_entry_filetype(entry_) == AE_IFREG && archive_entry_hardlink(entry_) == nullptr;
}

std::string ArchiveReader::contents() {
  std::string bytes;
  std::array<char, kBlockBytes> block;
  while (const la_ssize_t size = check(archive_read_data(reader_.get(), block.data(), block.size())))
    bytes.append(block.data(), size);
  return bytes;
}

la_ssize_t ArchiveReader::check(la_ssize_t status) const {
  if (status < 0) refuse(archive_error_string(reader_.get()));
  return status;
}

void ArchiveReader::refuse(const char* reason) const {
  Diagnostic diagnostic = damaged_;
  diagnostic.what += sformat(": {}", reason != nullptr ? reason : "it is damaged");
  throw InputError(diagnostic);
}

void ArchiveReader::require_modest_growth(std::int64_t unpacked, std::int64_t packed) const {
  if (unpacked > kBytesThatMayGrowFreely)
    require_within(kGrowth, unpacked / std::max<std::int64_t>(packed, 1), damaged_.where);
}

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
