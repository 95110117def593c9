#include "flow/verify/chosen_cases.h"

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
  const auto is_selected = [&](const std::string& name) {
    return options.cases.empty() || std::ranges::count(options.cases, name) > 0;
  };
  std::vector<std::string> names;
  for (const reference::Case& described : file.cases) names.push_back(described.name);
  for (const Activations& real : activations) names.push_back(real.name);
  require_cases(op, options.cases, names);

  // The first ordinary case lends its eps to the others, whether it is selected or not.
  std::vector<TestCase> cases;
  const auto is_needed = [&](const std::string& name, bool is_ordinary) {
    return is_selected(name) || (is_ordinary && std::ranges::none_of(cases, &TestCase::ordinary));
  };
  for (const reference::Case& described : file.cases) {
    const bool is_ordinary = reference::is_ordinary(described);
    if (!is_needed(described.name, is_ordinary)) continue;
    std::vector<Tensor> inputs = reference::make_inputs(op.spec, described, device, split_inputs(op));
    cases.push_back({described.name, std::move(inputs), is_ordinary, is_selected(described.name)});
  }
  for (Activations& real : activations) {
    if (is_needed(real.name, true))
      cases.push_back({real.name, std::move(real.inputs), true, is_selected(real.name)});
  }
  return cases;
}

}  // namespace opsmith::flow
