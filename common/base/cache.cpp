#include "base/cache.h"

#include <unistd.h>

#include "base/diagnostic.h"
#include "base/hash.h"

namespace opsmith {
namespace {

std::string seal_of(std::string_view key, const fs::path& entry) {
  return fingerprint({key, fingerprint_path(entry / "files")});
}

bool is_whole(std::string_view key, const fs::path& entry) try {
  return fs::is_regular_file(entry / "seal") && read_file(entry / "seal") == seal_of(key, entry);
} catch (const InputError&) {
  return false;
} catch (const fs::filesystem_error&) {
  return false;
}

}  // namespace

std::optional<fs::path> Cache::find(std::string_view kind, std::string_view key) const {
  const fs::path entry = root_ / kind / key;
  return is_whole(key, entry) ? std::optional(entry / "files") : std::nullopt;
}

fs::path Cache::get(std::string_view kind, std::string_view key,
                    const std::function<void(const fs::path&)>& produce) const {
  if (const auto found = find(kind, key)) return *found;
  // Beside the entry, since a kind's folder may be a link to another file system.
  TempFolder staging(root_ / kind);
  fs::create_directory(staging / "files");
  produce(staging / "files");
  write_file(staging / "seal", seal_of(key, staging.path()));
  const fs::path entry = root_ / kind / key;
  // This removes only what is no folder, and so could not be replaced by one.
  unlink(entry.c_str());
  // A whole entry that another process has stored meanwhile may be in use, so it stays.
  if (!staging.move_to(entry) && !find(kind, key)) staging.replace(entry);
  return entry / "files";
}

}  // namespace opsmith
