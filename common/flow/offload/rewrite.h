#pragma once
#include <optional>
#include <set>
#include <string>

#include "report/rewrite.h"
#include "target/model.h"

// Rewrites, chosen by the scan and checked in ONNX Runtime.
namespace opsmith::flow {

/// The model with the further rewrites that take nodes off the CPU, after a check of all of them against the
/// original. They spare the instances of the operators that release.yaml lists. One that fails the check is
/// left out, with a warning. Requires fixed dimensions. Throws as require_equivalent_rewrites does.
[[nodiscard]] OpenModel rewritten(const Context& context, const OpenModel& opened, bool adds_rewrites = true);

/// The nodes of the listed operators' instances, by their first outputs. Empty if an entry does not fit.
[[nodiscard]] std::optional<std::set<std::string>> operators_nodes(const Context& context,
                                                                   const OpenModel& opened,
                                                                   const graph::Model& model);

/// Throws InputError RWR003 if the rewrites that it has change its outputs, and ort::Failure.
void require_equivalent_rewrites(const Context& context, const OpenModel& opened);

/// What `rewritten` would add, unchecked. Nothing while a dimension is free.
[[nodiscard]] graph::Rewritten possible_rewrites(const Context& context, const OpenModel& opened);

/// Of `applied`, which made `opened.model` of `before`.
[[nodiscard]] report::RewriteEffect effect_of(const Context& context, const OpenModel& opened,
                                              const graph::Model& before,
                                              const std::vector<graph::AppliedRewrite>& applied);

}  // namespace opsmith::flow
