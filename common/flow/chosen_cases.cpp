#include "flow/chosen_cases.h"

#include <algorithm>

namespace opsmith::flow {

reference::Tolerance chosen_tolerance(const project::CaseFile& file, const ValidateOptions& options) {
  const reference::Tolerance& chosen = options.tolerance;
  reference::Tolerance tolerance = file.tolerance;
  if (chosen.strict) return {.threshold = tolerance.threshold, .strict = true};
  if (chosen.rtol) tolerance.rtol = chosen.rtol;
  if (chosen.atol) tolerance.atol = chosen.atol;
  return tolerance;
}

std::vector<Activations> wanted_activations(const Context& context, const Operator& op,
                                            const project::CaseFile& file, const ValidateOptions& options) {
  const auto is_in_file = [&](const std::string& name) {
    return std::ranges::count(file.cases, name, &reference::Case::name) > 0;
  };
  const bool is_wanted = options.cases.empty() || !std::ranges::all_of(options.cases, is_in_file);
  return options.with_models && is_wanted ? real_activations(context, op) : std::vector<Activations>{};
}

std::vector<TestCase> chosen_cases(const Operator& op, const project::CaseFile& file,
                                   std::vector<Activations> activations, const ValidateOptions& options,
                                   DType device) {
  std::vector<TestCase> cases;
  for (const reference::Case& described : file.cases) {
    cases.push_back({described.name, reference::make_inputs(op.spec, described, device),
                     reference::is_ordinary(described)});
  }
  for (Activations& real : activations) cases.push_back({real.name, std::move(real.inputs), true});

  std::vector<std::string> names;
  for (TestCase& test : cases) {
    names.push_back(test.name);
    test.selected = options.cases.empty() || std::ranges::count(options.cases, test.name) > 0;
  }
  require_cases(op, options.cases, names);
  return cases;
}

}  // namespace opsmith::flow
