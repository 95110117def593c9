#include "base/cache.h"

#include "base/hash.h"

namespace opsmith {

std::optional<fs::path> Cache::find(std::string_view kind, std::string_view key) const {
  const fs::path entry = root_ / kind / key;
  const bool whole = fs::is_regular_file(entry / "seal") && fs::is_directory(entry / "files") &&
                     read_file(entry / "seal") == fingerprint_path(entry / "files");
  return whole ? std::optional(entry / "files") : std::nullopt;
}

fs::path Cache::get(std::string_view kind, std::string_view key,
                    const std::function<void(const fs::path&)>& produce) const {
  if (const auto found = find(kind, key)) return *found;
  TempFolder staging = scratch();
  fs::create_directory(staging / "files");
  produce(staging / "files");
  write_file(staging / "seal", fingerprint_path(staging / "files"));
  // A whole entry that another process has stored meanwhile may be in use, so it stays.
  const fs::path entry = root_ / kind / key;
  if (!staging.move_to(entry) && !find(kind, key)) staging.replace(entry);
  return entry / "files";
}

}  // namespace opsmith
