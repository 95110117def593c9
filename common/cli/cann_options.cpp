#include "cli/cann_options.h"

#include "base/text.h"

namespace opsmith::cli {

std::vector<Option> cann_options() {
  return {{"type", "RUN|SHARED|STATIC", "for Ascend: an installer or a library (default: RUN)"},
          {"vendor-name", "NAME", "for Ascend: names the deployed folder or library (default: customize)"},
          {"compute-unit", "SOC", "for Ascend: the chips to build for (default: ascend910b)"}};
}

void require_no_cann_options(const Arguments& arguments, const Target& target) {
  for (const Option& option : cann_options()) {
    if (target.facts.name != "ascend" && arguments.has(option.name))
      throw usage_error(sformat("--{} is for the Ascend target", option.name), "add --target ascend");
  }
}

ascend::CannOptions cann_options_of(const Arguments& arguments) {
  ascend::CannOptions options;
  options.type = arguments.text("type").value_or(options.type);
  options.vendor_name = arguments.text("vendor-name").value_or(options.vendor_name);
  options.compute_unit = arguments.text("compute-unit").value_or(options.compute_unit);
  ascend::check_options(options);
  return options;
}

}  // namespace opsmith::cli
