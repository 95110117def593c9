#pragma once
#include <vector>

#include "aie/cost/timeline.h"
#include "aie/emit/emit.h"
#include "flow/author/create_operator.h"
#include "report/split.h"

// How an operator's work is split into phases, and what each is estimated to take.
namespace opsmith::flow {

/// The steps of a generated kernel, in the tiler's order; none for one that was adopted or written by hand.
[[nodiscard]] std::vector<aie::StepSummary> generated_steps(const Operator& op);

/// The case with the most input elements.
[[nodiscard]] const reference::Case& largest_case(const project::CaseFile& file);

/// The case with a model's or the spec's own shapes, or else a large one.
[[nodiscard]] const reference::Case& case_in_use(const project::CaseFile& file);

/// From a plan for `test` without errors, as if its kernels took no time.
[[nodiscard]] report::Split planned_split(const Operator& op, const reference::Case& test,
                                          const aie::Plan& plan);

/// Builds the operator outside the workspace and counts its kernels' work, at its first production shapes or
/// else at case_in_use. Throws CheckError if it does not build or run.
[[nodiscard]] report::Split estimated_split(const Context& context, const Blueprint& blueprint);

}  // namespace opsmith::flow
