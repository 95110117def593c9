#pragma once
#include <functional>
#include <set>
#include <string>
#include <vector>

#include "graph/model.h"

// Standard ONNX in, equivalent standard ONNX out. docs/guide/rewrites.md lists the rules. A rewritten node
// goes by its first output, which is unique where its name is not.
namespace opsmith::graph {

inline constexpr const char* kKnownIfRule = "known_if";
inline constexpr const char* kStandardQuantizerRule = "standard_quantizer";
inline constexpr const char* kEinsumRule = "einsum";
inline constexpr const char* kLoopWeightsRule = "loop_weights";
inline constexpr const char* kUnrolledLoopRule = "unrolled_loop";
inline constexpr std::int64_t kMostUnrolledSteps = 32;
/// Nodes on the CPU have this burden or more, and no others.
inline constexpr int kLeastCpuBurden = 7;
/// The one rule whose result is not standard ONNX. choose_rewrites never takes it.
inline constexpr const char* kPackedWeightsRule = "packed_weights";

/// A quick test that every node passes which that rule fits.
[[nodiscard]] bool may_have_dequantized_weights(const Model& model, const Node& node);

/// One rule, applied wherever it fits.
struct RewriteStep {
  std::string rule;
  /// The nodes that it fits and leaves alone.
  std::vector<std::string> except;
  bool operator==(const RewriteStep&) const = default;
};

struct AppliedRewrite {
  RewriteStep step;
  /// The nodes that it replaced; 1 for a rule that changes the model as a whole.
  std::size_t instances = 0;
};

struct Rewritten {
  /// Shares its weights with the source. Nodes and tensors that remain keep their names.
  Model model;
  std::vector<AppliedRewrite> applied;
};

/// In the order in which they are tried.
[[nodiscard]] std::vector<std::string> rewrite_rule_names();

/// Depends on nothing but its arguments, so that recorded steps give the same model again. Requires known
/// rules.
[[nodiscard]] Rewritten apply_rewrites(const Model& model, const std::vector<RewriteStep>& steps);

struct RewriteGoal {
  /// For each node, how much it is worth to be rid of it: 0 for one that is well placed.
  std::function<std::vector<int>(const Model&)> burdens;
  /// Nodes that must stay.
  std::set<std::string> kept;
  std::set<std::string> barred_rules;
  /// May refuse the result of any step.
  std::function<bool(const Model&)> allows = [](const Model& /*model*/) { return true; };
};

/// The steps that rid the model of nodes with a burden, applied.
[[nodiscard]] Rewritten choose_rewrites(const Model& model, const RewriteGoal& goal);

/// The model with a seed on each random node, so that it can be compared with a rewritten one.
[[nodiscard]] Model with_seeds(const Model& model);

}  // namespace opsmith::graph
