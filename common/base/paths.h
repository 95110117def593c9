#pragma once
#include <vector>

#include "base/files.h"

namespace opsmith {

/// Whether `name` is relative and has no "..", so that it stays in any folder that it is appended to.
[[nodiscard]] bool stays_inside(const fs::path& name);

/// The names of the files below `folder`, relative to it and sorted.
[[nodiscard]] std::vector<std::string> files_below(const fs::path& folder);

}  // namespace opsmith
