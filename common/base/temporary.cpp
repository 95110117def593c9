#include "base/temporary.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <mutex>
#include <random>
#include <set>

#include "base/text.h"

namespace opsmith {
namespace {

constexpr std::string_view kPrefix = kTemporaryPattern.substr(0, kTemporaryPattern.size() - 1);
constexpr int kOpenToLock = O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK;

struct Claims {
  std::mutex mutex;
  std::map<fs::path, int> descriptors;
  std::set<fs::path> swept_folders;
  /// Setting one up takes longer than writing a small file.
  std::random_device random;
};

Claims& claims() {
  static Claims all;
  return all;
}

void remove_leftovers(const fs::path& folder) {
  std::error_code ignored;
  for (const fs::path& path : fs::directory_iterator(folder, ignored)) {
    if (!path.filename().string().starts_with(kPrefix)) continue;
    const int descriptor = open(path.c_str(), kOpenToLock);
    if (descriptor < 0) continue;
    if (flock(descriptor, LOCK_SH | LOCK_NB) == 0) fs::remove_all(path, ignored);
    close(descriptor);
  }
}

}  // namespace

fs::path claim_temporary(const fs::path& parent, fs::file_type type, std::error_code& reason) {
  const fs::path folder = fs::absolute(parent / ".").parent_path();
  const std::scoped_lock lock(claims().mutex);
  if (claims().swept_folders.insert(folder).second) remove_leftovers(folder);

  // Until it is locked, another process may take it for a leftover, and then it is made again.
  for (std::random_device& random = claims().random;;) {
    fs::path path = folder / sformat("{}{:08x}{:08x}", kPrefix, random(), random());
    const bool is_folder = type == fs::file_type::directory;
    if (is_folder && mkdir(path.c_str(), 0777) != 0) break;
    const int descriptor = is_folder ? open(path.c_str(), kOpenToLock)
                                     : open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (descriptor < 0 && is_folder && errno == ENOENT) continue;
    if (descriptor < 0) break;
    flock(descriptor, LOCK_EX);
    if (access(path.c_str(), F_OK) == 0) {
      claims().descriptors[path] = descriptor;
      return path;
    }
    close(descriptor);
  }
  reason = {errno, std::generic_category()};
  return {};
}

void release_temporary(const fs::path& path) {
  std::error_code ignored;
  fs::remove_all(path, ignored);
  const std::scoped_lock lock(claims().mutex);
  if (const auto claim = claims().descriptors.extract(path)) close(claim.mapped());
}

}  // namespace opsmith
