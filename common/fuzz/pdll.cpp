#include "aie/tiler/match_pattern.h"
#include "base/text.h"
#include "fuzz/targets.h"

namespace opsmith::fuzz {

void pdll(std::string_view input) {
  aie::MatchPattern pattern;
  if (!is_accepted([&] { pattern = aie::parse_match_pattern(input, "input"); })) return;
  for (const int operand : pattern.operands.value_or(std::vector<int>{}))
    require(operand >= 0 && operand < pattern.input_count, "an operand is an input of the matched node");
  const std::string commented = "// A comment.\r\n" + std::string(without_bom(input));
  require(aie::parse_match_pattern(commented, "copy") == pattern, "a comment changes nothing");
}

}  // namespace opsmith::fuzz
