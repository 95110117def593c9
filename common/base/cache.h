#pragma once
#include <functional>
#include <optional>
#include <string_view>

#include "base/files.h"

namespace opsmith {

/// Folders of results, each named by a fingerprint of all that it depends on. An entry appears whole or not
/// at all, and one whose files have changed since counts as missing. Processes may share a cache.
class Cache {
 public:
  explicit Cache(const fs::path& root) : root_(fs::absolute(root)) {}

  /// `kind` groups entries, as in "kernels" or "plans".
  [[nodiscard]] std::optional<fs::path> find(std::string_view kind, std::string_view key) const;

  /// The entry's folder. If it is missing, `produce` first fills an empty folder, which is then moved:
  /// the files must not mention its path. Nothing is kept if `produce` throws.
  fs::path get(std::string_view kind, std::string_view key,
               const std::function<void(const fs::path&)>& produce) const;

  /// A folder for work in progress.
  [[nodiscard]] TempFolder scratch() const { return TempFolder(root_ / "scratch"); }

 private:
  fs::path root_;
};

}  // namespace opsmith
