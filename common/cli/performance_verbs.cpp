#include "cli/common_options.h"
#include "cli/each_operator.h"
#include "cli/runner_options.h"
#include "flow/performance/profile.h"
#include "flow/performance/tune.h"

namespace opsmith::cli {
namespace {

Outcome run_profile(const Context& context, const Arguments& arguments) {
  const ProfileOptions options{.cases = arguments.all("case"),
                               .trace = arguments.text("trace"),
                               .measured = arguments.text("measured")};
  if (options.measured && arguments.required("NAME") == "all")
    throw usage_error("--measured holds the times of one operator", "give its name in place of all");
  return for_named_operators(context, arguments, [&](const std::string& name) {
    return flow::profile(context, load_operator(context, name), options);
  });
}

Outcome run_tune(const Context& context, const Arguments& arguments) {
  return for_named_operators(context, arguments, [&](const std::string& name) {
    Operator op = load_operator(context, name);
    return flow::tune(context, op, {.cases = arguments.all("case")});
  });
}

}  // namespace

std::vector<Verb> performance_verbs() {
  return {
      {.name = "profile",
       .summary = "Estimate how fast an operator, or `all`, will be on the device, and why",
       .operands = {"NAME"},
       .options =
           std::vector<Option>{
               {"case", "CASE...", "estimate only these cases"},
               {"trace", "FILE", "write the largest case's timeline, for Perfetto"},
               {"measured", "DIR", "for Ascend: report what profile_npu.py measured on a device"},
               {"time-limit", "SECONDS", "for one kernel call, and for the tiler on one shape (default: 10)"},
               force_option()} +
           runner_options(),
       .example = "profile gelu",
       .run = run_profile},
      {.name = "tune",
       .summary = "Search the knobs of an operator, or of `all`, and store the fastest that pass",
       .operands = {"NAME"},
       .options = std::vector<Option>{{"case", "CASE...", "tune only the shapes of these cases"},
                                      {"time-limit", "SECONDS",
                                       "for one kernel call, and for the tiler on one shape (default: 10)"}} +
                  runner_options(),
       .example = "tune gelu",
       .run = run_tune},
  };
}

}  // namespace opsmith::cli
