#pragma once
#include <vector>

#include "flow/verify/activations.h"
#include "aie/target/cases.h"
#include "flow/verify/validate.h"

// What a validation runs and how it judges, on any target.
namespace opsmith::flow {

[[nodiscard]] reference::Tolerance chosen_tolerance(const project::CaseFile& file,
                                                    const ValidateOptions& options);

/// None if the options leave out the models, or name only cases of the file.
[[nodiscard]] std::vector<Activations> wanted_activations(const Context& context, const Operator& op,
                                                          const project::CaseFile& file,
                                                          const ValidateOptions& options);

/// Of the file's cases, rounded to `device`, and the activations: those that the options select, and the
/// first ordinary one. Throws as require_cases does.
[[nodiscard]] std::vector<TestCase> chosen_cases(const Operator& op, const project::CaseFile& file,
                                                 std::vector<Activations> activations,
                                                 const ValidateOptions& options, DType device);

}  // namespace opsmith::flow
