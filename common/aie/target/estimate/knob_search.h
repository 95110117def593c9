#pragma once
#include <vector>

#include "aie/target/estimate/estimate.h"
#include "aie/tiler/knobs.h"
#include "report/tuning.h"
#include "target/operator.h"

// The quick half of tuning: many plans, and no kernel run.
namespace opsmith::aie {

/// What the operator's tiler declares. Throws CheckError if it fails at these shapes, or its KNOBS are
/// malformed.
[[nodiscard]] KnobSpace declared_knobs(const Context& context, const Operator& op, const Device& device,
                                       const std::vector<Shape>& shapes);

struct Shortlist {
  /// Settings whose plans differ from each other and from the start, and look no slower. Best first.
  std::vector<project::Knobs> settings;
  report::SearchEffort effort;
};

/// Tries every setting of a small `space`, and otherwise changes one knob at a time for as long as that
/// helps. A plan with an error, or with a warning that `start` lacks, is dropped.
[[nodiscard]] Shortlist search_knobs(const Context& context, const Operator& op, const KnobSpace& space,
                                     const CaseEstimate& start);

/// The first of `found` that is an error, or a warning of a rule that `known` lacks. Null if there is none.
[[nodiscard]] const Diagnostic* first_new_fault(const Diagnostics& found, const Diagnostics& known);

}  // namespace opsmith::aie
