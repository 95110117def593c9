#pragma once
#include <filesystem>
#include <map>
#include <string>
#include <string_view>

namespace opsmith {

namespace fs = std::filesystem;

/// File contents by path, relative to some folder.
using FileSet = std::map<std::string, std::string>;

/// Throws InputError IO001 with the system's reason.
[[nodiscard]] std::string read_file(const fs::path& path);

/// The same, without the byte-order mark that some editors put first.
[[nodiscard]] std::string read_text(const fs::path& path);

/// read_text for a kernel or a tiler, whose lines then end in LF or CRLF. Also throws for UTF-16.
[[nodiscard]] std::string read_source(const fs::path& path);

/// Creates the folders above `path` and replaces it in one step, so that no reader sees half a file.
/// Throws InputError IO002 with the system's reason.
void write_file(const fs::path& path, std::string_view contents);
void write_files(const fs::path& folder, const FileSet& files);

/// `path` as a user would type it: relative to the current folder when it lies below it.
[[nodiscard]] std::string display_path(const fs::path& path);

/// Where the system keeps temporary files. Throws InputError IO001 if that is no folder.
[[nodiscard]] fs::path system_temporary_folder();

/// A new, uniquely named folder that is removed with this object unless it was moved into place.
class TempFolder {
 public:
  /// `parent` is created if need be. To move the folder later, choose a parent on the target's file system.
  explicit TempFolder(const fs::path& parent = system_temporary_folder());
  TempFolder(TempFolder&& other) noexcept;
  TempFolder(const TempFolder&) = delete;
  TempFolder& operator=(const TempFolder&) = delete;
  ~TempFolder();

  [[nodiscard]] const fs::path& path() const { return path_; }
  [[nodiscard]] fs::path operator/(const fs::path& name) const { return path_ / name; }

  /// Becomes `target` in one step. Returns false, changing nothing, if `target` exists and is not empty.
  [[nodiscard]] bool move_to(const fs::path& target);
  /// Becomes `target` in one step, replacing whatever folder was there. On NFS it takes two steps, between
  /// which the old folder lies beside `target`.
  void replace(const fs::path& target);

 private:
  fs::path path_;
};

/// Holds an exclusive lock on `path` against other processes and threads, waiting for it if need be.
class FileLock {
 public:
  explicit FileLock(const fs::path& path);
  FileLock(const FileLock&) = delete;
  FileLock& operator=(const FileLock&) = delete;
  ~FileLock();

 private:
  int descriptor_;
};

}  // namespace opsmith
