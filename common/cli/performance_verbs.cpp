#include "cli/common_options.h"
#include "cli/each_operator.h"
#include "cli/runner_options.h"
#include "flow/profile.h"
#include "flow/tune.h"

namespace opsmith::cli {
namespace {

Outcome run_profile(const flow::Context& context, const Arguments& arguments) {
  return for_named_operators(context, arguments, [&](const std::string& name) {
    return flow::profile(context, name, {.cases = arguments.all("case"), .trace = arguments.text("trace")});
  });
}

Outcome run_tune(const flow::Context& context, const Arguments& arguments) {
  return for_named_operators(context, arguments, [&](const std::string& name) {
    return flow::tune(context, name, {.cases = arguments.all("case")});
  });
}

}  // namespace

std::vector<Verb> performance_verbs() {
  return {
      {.name = "profile",
       .summary = "Estimate how fast an operator, or `all`, will be on the device, and why",
       .operands = {"NAME"},
       .options = std::vector<Option>{{"case", "CASE...", "estimate only these cases"},
                                      {"trace", "FILE", "write the largest case's timeline, for Perfetto"},
                                      {"time-limit", "SECONDS",
                                       "for one kernel call, and for the tiler on one shape (default: 10)"}} +
                  runner_options(),
       .example = "profile gelu",
       .run = run_profile},
      {.name = "tune",
       .summary = "Search the knobs of an operator's tiler, or of `all`, and store the fastest that pass",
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
