#pragma once
#include <optional>
#include <string>
#include <vector>

#include "graph/model.h"
#include "graph/surgery/region.h"

namespace opsmith::graph {

/// One place where a model computes what a spec does.
struct Match {
  /// Ascending.
  std::vector<NodeIndex> nodes;
  /// The model's tensors, in the order of the spec's inputs. They may be weights, and may repeat.
  std::vector<std::string> inputs;
  std::vector<TensorType> input_types;
  /// The model's tensors, in the order of the spec's outputs.
  std::vector<std::string> outputs;
  std::vector<TensorType> output_types;
  /// Empty when found. What the caller adds, stitch puts on this instance's custom node.
  Attributes attributes;
};

struct MatchOptions {
  /// As for bind_spec.
  bool rank_free = false;
  /// If set, only these nodes may be part of a match.
  std::optional<std::vector<NodeIndex>> within;
  /// Nodes that may not, such as those of earlier matches.
  std::vector<NodeIndex> taken;
};

/// The instances of `spec`, in the model's order; of two that overlap, the one that ends first. Each is
/// convex, has dtypes and static shapes that the spec accepts, and has no inner tensor that is read
/// elsewhere. Opsets, default attributes, the form of a constant and the order of commutative operands do not
/// matter. Throws InputError MOD006 if the model has free dimensions.
[[nodiscard]] std::vector<Match> find_matches(const Model& spec, const Model& model,
                                              const MatchOptions& options = {});

/// A region as the instance of the spec that make_spec makes from it. Unlike find_matches, this also serves
/// nodes whose bodies capture tensors. Throws as require_static_type does.
[[nodiscard]] Match match_of(const Model& model, const Region& region);

}  // namespace opsmith::graph
