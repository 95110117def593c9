#include "base/files.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <fstream>
#include <tuple>
#include <utility>

#include "base/bounded_read.h"
#include "base/paths.h"
#include "base/temporary.h"
#include "base/text.h"
#include "base/write_failure.h"

namespace opsmith {
namespace {

std::error_code last_error() {
  return {errno, std::generic_category()};
}

InputError read_error(const fs::path& path, std::string_view reason) {
  return InputError({.rule = "IO001",
                     .where = display_path(path),
                     .what = sformat("cannot read this file: {}", reason),
                     .fix = "check the path and its permissions"});
}

void create_folders(const fs::path& folder) {
  std::error_code reason;
  if (!folder.empty()) fs::create_directories(folder, reason);
  if (reason) throw write_error(folder, reason);
}

fs::path new_temporary(const fs::path& parent, fs::file_type type, const fs::path& purpose) {
  create_folders(parent);
  std::error_code reason;
  fs::path path = claim_temporary(parent, type, reason);
  if (reason) throw write_error(purpose, reason);
  return path;
}

/// For an empty file, a device or a pipe. Returns false, with errno set, if it fails.
bool write_in_place(const fs::path& path, std::string_view contents) {
  // ext4 sends a truncated file to the disk when it is closed, though most of ours live for a moment only.
  std::ofstream stream(path, std::ios::binary | std::ios::app);
  stream << contents;
  stream.close();
  return !stream.fail();
}

/// What replaces something must be on the disk first, or a power cut could lose both.
bool reaches_disk(const fs::path& file) {
  const int descriptor = open(file.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) return false;
  const bool synced = fsync(descriptor) == 0;
  close(descriptor);
  return synced;
}

/// For NFS, which has no exchange. The old folder waits under a name that no clean-up takes for a leftover.
void exchange_in_steps(const fs::path& fresh, const fs::path& target) {
  const fs::path aside = sformat("{}.previous{}", target.string(), fresh.filename().string());
  fs::rename(target, aside);
  std::error_code reason;
  fs::rename(fresh, target, reason);
  fs::rename(aside, reason ? target : fresh);
  if (reason) throw write_error(target, reason);
}

void copy_owner_and_mode(const fs::path& file, const struct stat& old) {
  // Only root may give a file away, and some file systems have neither owners nor modes.
  std::ignore = chown(file.c_str(), old.st_uid, old.st_gid);
  chmod(file.c_str(), old.st_mode);
}

}  // namespace

std::string read_file(const fs::path& path) {
  std::ifstream stream(path, std::ios::binary);
  if (!stream) throw read_error(path, last_error().message());
  if (fs::is_directory(path)) throw read_error(path, "it is a folder");
  // A pipe has no size, and then the string grows as it goes.
  std::error_code no_size;
  std::string contents;
  if (const std::uintmax_t size = fs::file_size(path, no_size); !no_size) contents.reserve(size);
  std::array<char, 1 << 16> block;
  while (stream.read(block.data(), block.size()).gcount() > 0) contents.append(block.data(), stream.gcount());
  if (stream.bad()) throw read_error(path, last_error().message());
  return contents;
}

std::string read_text(const fs::path& path) {
  return std::string(without_bom(read_within(path, kTextBytes)));
}

std::string read_source(const fs::path& path) {
  std::string text = read_text(path);
  if (text.find('\0') != std::string::npos) {
    throw InputError({.rule = "IO001",
                      .where = display_path(path),
                      .what = "this is not UTF-8 text: it is binary, or UTF-16",
                      .fix = "save it as UTF-8"});
  }
  // Compilers and Python take CR alone for a line's end, so bundling must too.
  if (text.find('\n') == std::string::npos) std::ranges::replace(text, '\r', '\n');
  return text;
}

void write_file(const fs::path& path, std::string_view contents) {
  struct stat old{};
  const bool replaces = stat(path.c_str(), &old) == 0;
  if (replaces && !S_ISREG(old.st_mode)) {
    // A device or a pipe, such as /dev/null, is to be written and not replaced.
    if (!write_in_place(path, contents)) throw write_error(path, last_error());
    return;
  }
  // A link stays a link.
  const fs::path file = replaces ? fs::canonical(path) : path;
  const fs::path temporary = new_temporary(file.parent_path(), fs::file_type::regular, path);
  bool done = write_in_place(temporary, contents) && (!replaces || reaches_disk(temporary));
  if (done && replaces) copy_owner_and_mode(temporary, old);
  done = done && std::rename(temporary.c_str(), file.c_str()) == 0;
  const std::error_code reason = last_error();
  release_temporary(temporary);
  if (!done) throw write_error(path, reason);
}

void write_files(const fs::path& folder, const FileSet& files) {
  for (const auto& [name, contents] : files) write_file(folder / name, contents);
}

std::string display_path(const fs::path& path) {
  const fs::path relative = path.lexically_normal().lexically_relative(fs::current_path());
  const bool below = !relative.empty() && *relative.begin() != "..";
  return (below ? relative : path.lexically_normal()).string();
}

fs::path system_temporary_folder() {
  std::error_code reason;
  fs::path folder = fs::temp_directory_path(reason);
  if (!reason) return folder;
  throw InputError({.rule = "IO001",
                    .where = "TMPDIR",
                    .what = sformat("there is no folder for temporary files: {}", reason.message()),
                    .fix = "set TMPDIR to a folder that exists, or unset it"});
}

TempFolder::TempFolder(const fs::path& parent)
    : path_(new_temporary(parent, fs::file_type::directory, parent)) {}

TempFolder::TempFolder(TempFolder&& other) noexcept : path_(std::exchange(other.path_, {})) {}

TempFolder::~TempFolder() {
  if (!path_.empty()) release_temporary(path_);
}

bool TempFolder::move_to(const fs::path& target) {
  create_folders(target.parent_path());
  if (std::rename(path_.c_str(), target.c_str()) == 0) {
    release_temporary(std::exchange(path_, {}));
    return true;
  }
  if (errno == ENOTEMPTY || errno == EEXIST) return false;
  throw write_error(target, last_error());
}

void TempFolder::replace(const fs::path& target) {
  if (move_to(target)) return;
  for (const std::string& name : files_below(path_)) {
    if (!reaches_disk(path_ / name)) throw write_error(target, last_error());
  }
  // After the exchange this object owns the old folder, and removes it.
  if (renameat2(AT_FDCWD, path_.c_str(), AT_FDCWD, target.c_str(), RENAME_EXCHANGE) == 0) return;
  if (errno != EINVAL) throw write_error(target, last_error());
  exchange_in_steps(path_, target);
}

FileLock::FileLock(const fs::path& path) {
  create_folders(path.parent_path());
  descriptor_ = open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666);
  if (descriptor_ < 0 || flock(descriptor_, LOCK_EX) != 0) throw write_error(path, last_error());
}

FileLock::~FileLock() {
  close(descriptor_);
}

}  // namespace opsmith
