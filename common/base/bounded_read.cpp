#include "base/bounded_read.h"

namespace opsmith {

void require_size_within(const fs::path& path, const Limit& limit) {
  std::error_code no_size;
  const auto size = static_cast<std::int64_t>(fs::file_size(path, no_size));
  if (!no_size && size > limit.most) require_within(limit, size, display_path(path));
}

std::string read_within(const fs::path& path, const Limit& limit) {
  require_size_within(path, limit);
  return read_file(path);
}

}  // namespace opsmith
