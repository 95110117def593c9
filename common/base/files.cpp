#include "base/files.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <cstdio>
#include <fstream>
#include <random>
#include <sstream>
#include <utility>

#include "base/diagnostic.h"
#include "base/text.h"

namespace opsmith {
namespace {

std::error_code last_error() {
  return {errno, std::generic_category()};
}

InputError write_error(const fs::path& path, std::error_code reason) {
  return InputError({.rule = "IO002",
                     .where = display_path(path),
                     .what = sformat("cannot write here: {}", reason.message()),
                     .fix = "check the path, its permissions and the free space on the disk"});
}

void create_folders(const fs::path& folder) {
  std::error_code reason;
  if (!folder.empty()) fs::create_directories(folder, reason);
  if (reason) throw write_error(folder, reason);
}

/// Hidden, so that listings of operators and models pass over what a killed process left.
std::string temporary_name() {
  std::random_device random;
  return sformat(".tmp-{:08x}{:08x}", random(), random());
}

}  // namespace

std::string read_file(const fs::path& path) {
  std::ifstream stream(path, std::ios::binary);
  if (!stream || fs::is_directory(path)) {
    const std::string reason = stream ? "it is a folder" : last_error().message();
    throw InputError({.rule = "IO001",
                      .where = display_path(path),
                      .what = sformat("cannot read this file: {}", reason),
                      .fix = "check the path and its permissions"});
  }
  // A pipe has no size, and then the stream grows as it goes.
  std::error_code no_size;
  std::string room;
  if (const std::uintmax_t size = fs::file_size(path, no_size); !no_size) room.reserve(size);
  std::ostringstream contents(std::move(room));
  contents << stream.rdbuf();
  return std::move(contents).str();
}

std::string read_text(const fs::path& path) {
  return std::string(without_bom(read_file(path)));
}

void write_file(const fs::path& path, std::string_view contents) {
  create_folders(path.parent_path());
  const fs::path temporary = path.parent_path() / temporary_name();
  std::ofstream stream(temporary, std::ios::binary);
  stream << contents;
  stream.close();
  if (!stream || std::rename(temporary.c_str(), path.c_str()) != 0) {
    const std::error_code reason = last_error();
    std::remove(temporary.c_str());
    throw write_error(path, reason);
  }
}

void write_files(const fs::path& folder, const FileSet& files) {
  for (const auto& [name, contents] : files) write_file(folder / name, contents);
}

std::string display_path(const fs::path& path) {
  const fs::path relative = path.lexically_normal().lexically_relative(fs::current_path());
  const bool below = !relative.empty() && *relative.begin() != "..";
  return (below ? relative : path.lexically_normal()).string();
}

TempFolder::TempFolder(const fs::path& parent) : path_(fs::absolute(parent / temporary_name())) {
  create_folders(path_);
}

TempFolder::TempFolder(TempFolder&& other) noexcept : path_(std::exchange(other.path_, {})) {}

TempFolder::~TempFolder() {
  std::error_code ignored;
  if (!path_.empty()) fs::remove_all(path_, ignored);
}

bool TempFolder::move_to(const fs::path& target) {
  create_folders(target.parent_path());
  if (std::rename(path_.c_str(), target.c_str()) == 0) {
    path_.clear();
    return true;
  }
  if (errno == ENOTEMPTY || errno == EEXIST) return false;
  throw write_error(target, last_error());
}

void TempFolder::replace(const fs::path& target) {
  if (move_to(target)) return;
  // After the exchange this object owns the old folder, and removes it.
  if (renameat2(AT_FDCWD, path_.c_str(), AT_FDCWD, target.c_str(), RENAME_EXCHANGE) != 0) {
    throw write_error(target, last_error());
  }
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
