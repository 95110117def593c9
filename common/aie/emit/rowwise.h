#pragma once
#include "aie/emit/fusion/steps.h"
#include "aie/emit/statements.h"

namespace opsmith::aie {

/// Private to this module: `compute`, which makes one pass over a row for each reduction and one for the
/// result, and what the schedule must know of it.
struct RowwiseFunction {
  Lines lines;
  /// The type of each reduction, in order.
  Lines reductions;
  /// Whether it keeps a row of fp32 for later passes.
  bool keeps = false;
};

[[nodiscard]] RowwiseFunction rowwise_function(const ir::Formula& formula, const fusion::Step& step,
                                               const Lines& read_names, StatementWriter& writer);

}  // namespace opsmith::aie
