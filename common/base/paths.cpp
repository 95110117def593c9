#include "base/paths.h"

#include <algorithm>

namespace opsmith {

bool stays_inside(const fs::path& name) {
  return name.is_relative() && std::ranges::find(name, "..") == name.end();
}

std::vector<std::string> files_below(const fs::path& folder) {
  std::vector<std::string> names;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(folder)) {
    if (entry.is_regular_file()) names.push_back(entry.path().lexically_relative(folder));
  }
  std::ranges::sort(names);
  return names;
}

}  // namespace opsmith
