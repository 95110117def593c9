#pragma once
#include <string>
#include <vector>

#include "target/operator.h"

// An operator's instances in a model.
namespace opsmith {

/// The places in `model` that an entry of release.yaml gives to `op`. Those that it does not name have no
/// node of `reserved`.
/// Throws InputError REL002 if there are none, or if a node that the entry names is in none of them.
[[nodiscard]] std::vector<graph::Match> instances_in(const graph::Model& model, const Operator& op,
                                                     const project::ReleaseOperator& entry,
                                                     const std::vector<graph::NodeIndex>& reserved = {});

[[nodiscard]] std::vector<Shape> input_shapes_of(const graph::Match& match);

/// Replaces each of `matches` by the operator's custom node for the command's target.
[[nodiscard]] graph::Model stitch_operator(const Context& context, const graph::Model& model,
                                           std::vector<graph::Match> matches, const Operator& op);

/// One operator stitched into a model, after those before it.
struct StitchStep {
  Operator op;
  /// In `before`.
  std::vector<graph::Match> matches;
  graph::Model before;
  graph::Model after;
  /// The "domain.name" of its nodes: the operator's, or one for each instance.
  std::vector<std::string> types;
};

}  // namespace opsmith
