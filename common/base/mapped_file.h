#pragma once
#include <memory>
#include <string_view>

#include "base/files.h"

namespace opsmith {

/// Bytes that something else owns, such as a mapped file.
struct SharedBytes {
  std::shared_ptr<const void> owner;
  std::string_view view;
};

/// As read_file, but without a copy.
[[nodiscard]] SharedBytes map_file(const fs::path& path);

}  // namespace opsmith
