#pragma once
#include <string_view>

#include "base/limit.h"

// JSON that comes from outside.
namespace opsmith {

/// Code that copies or prints a document recurses once for each level.
inline constexpr Limit kNestingLevels{"levels of nesting", 64, "flatten the file's lists and mappings"};

struct JsonExtent {
  std::int64_t levels = 0;
  /// In any one object.
  std::int64_t most_keys = 0;
};

/// Reads as far as `text` is valid, and no further than the first level past kNestingLevels.
[[nodiscard]] JsonExtent measure_json(std::string_view text);

}  // namespace opsmith
