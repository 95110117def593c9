#pragma once
#include <span>
#include <vector>

#include "target/model.h"
#include "target/operator.h"

// Operators go into a model one at a time, so that a mismatch can be traced to one of them.
namespace opsmith::flow {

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

/// Stitches in the first of `entries`, which leaves to the others the nodes that they name. With
/// `rename_instances`, instance k has the op type <name>__k, which can be no other operator's. That and
/// `device` are for the AIE target.
[[nodiscard]] StitchStep stitch_step(const Context& context, const graph::Model& before,
                                     const aie::Device& device,
                                     std::span<const project::ReleaseOperator> entries,
                                     bool rename_instances = false);

/// The entries for `release --ops`. A name means its entry in release.yaml, or else all its instances. "all"
/// means every operator of ops/ that has an instance once those with more nodes have taken theirs.
[[nodiscard]] std::vector<project::ReleaseOperator> entries_named(const Context& context,
                                                                  const OpenModel& opened,
                                                                  const std::vector<std::string>& names);

}  // namespace opsmith::flow
