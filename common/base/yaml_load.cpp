#include "base/yaml_load.h"

#include <yaml-cpp/depthguard.h>

#include "base/escapes.h"
#include "base/json_file.h"

namespace opsmith {
namespace {

/// A few lines of aliases can stand for billions of values, or for a list that holds itself.
constexpr Limit kYamlValues{"values, with each alias written out", 1'000'000,
                            "shorten the file's lists, or use fewer aliases within aliases"};

void count_values(const YAML::Node& node, int depth, std::int64_t& count, const std::string& where) {
  require_within(kYamlValues, ++count, where);
  if (!node.IsMap() && !node.IsSequence()) return;
  require_within(kNestingLevels, depth, where);
  for (const auto& child : node) {
    if (node.IsMap()) count_values(child.first, depth + 1, count, where);
    count_values(node.IsMap() ? child.second : child, depth + 1, count, where);
  }
}

}  // namespace

std::vector<YAML::Node> load_yaml(std::string_view text, const std::string& where) {
  std::vector<YAML::Node> filled;
  std::int64_t count = 0;
  try {
    for (const YAML::Node& document : YAML::LoadAll(std::string(text))) {
      count_values(document, 1, count, where);
      if (!document.IsNull()) filled.push_back(document);
    }
  } catch (const YAML::DeepRecursion& failure) {
    require_within(kNestingLevels, failure.depth(), where);
    throw;
  } catch (const YAML::ParserException& failure) {
    throw YAML::ParserException(failure.mark, failure.msg + lookalike_note(text));
  }
  return filled;
}

}  // namespace opsmith
