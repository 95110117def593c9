#pragma once
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include "graph/analysis/loops.h"
#include "ir/term.h"

// Private to this module: the body of a Scan or a Loop as a formula, and what changes from step to step.
namespace opsmith::ir {

/// A loop that can only be generated step by step. Its text follows the operator's name.
struct NeedsUnrolling : std::runtime_error {
  using std::runtime_error::runtime_error;
  /// The node's first output.
  std::string loop;
};

/// Each is at least what the value's arguments are.
enum class Change {
  /// A number.
  Constant,
  /// A tensor that is the same in all steps.
  Invariant,
  /// It can be computed for all steps before the recurrence.
  Streamed,
  /// A state, or a pointwise function that reads one.
  Recurrent,
  /// It can be computed for all steps after the recurrence.
  Following,
};

/// Its inputs and results are those of graph::LoopForm::body.
struct LoopBody {
  Formula formula;
  int states = 0;
  /// For each value.
  std::vector<Change> changes;
  std::vector<std::optional<std::int64_t>> ranks;

  /// Throws NeedsUnrolling if that is not known.
  [[nodiscard]] std::int64_t rank(ValueId id) const;
};

/// Throws NeedsUnrolling unless each next state is a pointwise function of the states.
[[nodiscard]] LoopBody lower_body(const graph::LoopForm& loop);

/// `x`, whose first axis is the steps and which has `rank` more, with axes of one element up to `wanted`
/// more.
[[nodiscard]] Term with_step_rank(Term x, std::int64_t rank, std::int64_t wanted);

/// A value of the body for all steps at once, along a new first axis. So are the `arguments` that change.
[[nodiscard]] Term for_all_steps(const LoopBody& body, ValueId id, Terms arguments);

}  // namespace opsmith::ir
