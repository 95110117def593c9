#pragma once
#include <optional>
#include <vector>

#include "ir/formula.h"

namespace opsmith::ir {

/// One pass over the elements: it reads a few tensors and writes one.
struct Stage {
  /// Inputs of the operator, then results of earlier stages. Never empty.
  std::vector<ValueId> reads;
  ValueId result = 0;
  /// Which output of the operator it writes. None if only later stages read it, from scratch in full
  /// precision.
  std::optional<int> output;
};

/// Splits a formula into stages that each read at most `most_reads` tensors, which must be 3 or more.
/// A stage computes again what it shares with another, unless that is a stage's result.
[[nodiscard]] std::vector<Stage> split_into_stages(const Formula& formula, std::size_t most_reads);

}  // namespace opsmith::ir
