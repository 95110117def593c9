#pragma once
#include <vector>

#include "target/operator.h"

// An operator as custom nodes: alone in a model, or in place of its instances.
namespace opsmith::flow {

[[nodiscard]] project::TuningKey tuning_key(const std::vector<Shape>& shapes, const aie::Device& device);

/// What tuning.yaml has for these input shapes on `device`, if anything.
[[nodiscard]] project::Knobs stored_knobs(const Operator& op, const std::vector<Shape>& shapes,
                                          const aie::Device& device);

/// The model that computes the spec, at these input shapes, by the operator's custom node. That has the knobs
/// stored for `device`, or those given. Throws InputError CFG006 if the device lacks the operator's dtype.
[[nodiscard]] graph::Model wrapped_node(const Operator& op, const std::vector<Shape>& shapes,
                                        const aie::Device& device);
[[nodiscard]] graph::Model wrapped_node(const Operator& op, const std::vector<Shape>& shapes,
                                        const project::Knobs& knobs);

[[nodiscard]] std::vector<Shape> input_shapes_of(const graph::Match& match);

/// Replaces each of `matches` by the operator's custom node, with the knobs stored for it on `device`.
[[nodiscard]] graph::Model stitch_operator(const graph::Model& model, std::vector<graph::Match> matches,
                                           const Operator& op, const aie::Device& device);

/// The places in `model` that an entry of release.yaml gives to `op`. Those that it does not name have no
/// node of `reserved`.
/// Throws InputError REL002 if there are none, or if a node that the entry names is in none of them.
[[nodiscard]] std::vector<graph::Match> instances_in(const graph::Model& model, const Operator& op,
                                                     const project::ReleaseOperator& entry,
                                                     const std::vector<graph::NodeIndex>& reserved = {});

}  // namespace opsmith::flow
