#pragma once
#include <yaml-cpp/yaml.h>

#include <string>
#include <string_view>
#include <vector>

namespace opsmith {

/// The documents of `text` that are not empty. Throws YAML::Exception if it is not YAML, and InputError
/// LIM001, at `where`, if it is too large to walk.
[[nodiscard]] std::vector<YAML::Node> load_yaml(std::string_view text, const std::string& where);

}  // namespace opsmith
