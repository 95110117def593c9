#pragma once
#include <vector>

#include "aie/target/cases.h"

namespace opsmith::flow {

/// run_cases for this target: the selected cases, whose inputs have the spec's own dtypes, run on the host
/// model in each dtype of the definition, or in `only`.
void run_ascend_cases(const Context& context, const Operator& op, const std::vector<TestCase>& cases,
                      report::Validation& validation, std::optional<DType> only = {});

}  // namespace opsmith::flow
