#include "aie/plan/plan_json.h"
#include "aie/plan/rules.h"
#include "fuzz/targets.h"

namespace opsmith::fuzz {

void plan(std::string_view input) {
  aie::Plan read;
  if (!is_accepted([&] { read = aie::plan_from_json(input, "input"); })) return;
  const std::string text = aie::to_json_text(read);
  require(aie::to_json_text(aie::plan_from_json(text, "copy")) == text,
          "a plan reads back as it was written");
  is_accepted([&] { return aie::check_plan(read); });
}

}  // namespace opsmith::fuzz
