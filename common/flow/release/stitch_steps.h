#pragma once
#include <span>
#include <vector>

#include "target/instances.h"
#include "target/model.h"

// Operators go into a model one at a time, so that a mismatch can be traced to one of them.
namespace opsmith::flow {

/// Stitches in `op`, the operator of the first of `entries`, which leaves to the others the nodes that they
/// name. With `rename_instances`, instance k has the op type <name>__k, which can be no other operator's.
[[nodiscard]] StitchStep stitch_step(const Context& context, const graph::Model& before, const Operator& op,
                                     std::span<const project::ReleaseOperator> entries,
                                     bool rename_instances);

/// One step for each entry. Throws InputError REL001 if there is none.
[[nodiscard]] std::vector<StitchStep> stitch_steps(const Context& context, const OpenModel& opened,
                                                   const std::vector<project::ReleaseOperator>& entries,
                                                   bool rename_instances);

/// Throws InputError REL007 if two entries name one node.
void require_one_operator_per_node(const OpenModel& opened,
                                   const std::vector<project::ReleaseOperator>& entries);

/// The entries for `release --ops`. A name means its entry in release.yaml, or else all its instances. "all"
/// means every operator of ops/ that has an instance once those with more nodes have taken theirs.
[[nodiscard]] std::vector<project::ReleaseOperator> entries_named(const Context& context,
                                                                  const OpenModel& opened,
                                                                  const std::vector<std::string>& names);

}  // namespace opsmith::flow
