#pragma once
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include "graph/model.h"

// Scan, and Loop with a fixed trip count, in one form.
namespace opsmith::graph {

/// A tensor that has one slice for each step.
struct Sequence {
  std::string tensor;
  /// Counted from the front.
  std::int64_t axis = 0;
  bool is_reversed = false;
};

struct LoopForm {
  /// One step. Its inputs are the states, a slice of each of `scanned`, a Loop's counter, and `captured`; its
  /// outputs the next states, and a slice of each of `stacked`. It holds the small constants that it reads.
  Model body;
  /// The states before the first step. The node's first outputs are those after the last.
  std::vector<std::string> initial;
  std::vector<Sequence> scanned;
  bool has_counter = false;
  std::vector<std::string> captured;
  /// The node's other outputs.
  std::vector<Sequence> stacked;
  std::optional<std::int64_t> steps;
  /// A Scan of opset 8, whose states and sequences have a leading axis of one element. Axes count without it.
  bool has_batch = false;
};

/// Its text follows the operator's name: "whose trip count is not a constant".
struct IrregularLoop : std::runtime_error {
  using std::runtime_error::runtime_error;
};

[[nodiscard]] bool is_loop(const Node& node);

/// Requires is_loop. Throws IrregularLoop.
[[nodiscard]] LoopForm require_loop_form(const Model& model, NodeIndex index);
[[nodiscard]] std::optional<LoopForm> loop_form(const Model& model, NodeIndex index);

/// The plain form, for comparing only. A loop's body is then free of names and shapes, and what it captures
/// follows the node's operands.
[[nodiscard]] Node comparable_form(const Model& model, NodeIndex index);

}  // namespace opsmith::graph
