#pragma once
#include <string>
#include <vector>

#include "aie/plan/instance.h"
#include "flow/context.h"
#include "graph/stitch.h"
#include "project/case_file.h"
#include "project/op_config.h"
#include "project/release_config.h"
#include "project/tuning_file.h"

namespace opsmith::flow {

inline constexpr std::string_view kSpecFile = "spec.onnxtxt";
inline constexpr std::string_view kCasesFile = "test/cases.yaml";
inline constexpr std::string_view kAscendFolder = "ascend";
inline constexpr std::string_view kTuningFile = "tuning.yaml";

/// An operator's folder, read.
struct Operator {
  std::string name;
  fs::path folder;
  project::OpConfig config;
  graph::Model spec;
  /// The node that stands for the spec, with the folder's adapters.
  graph::CustomOp custom;
  project::Tuning tuning;

  /// "domain.name"
  [[nodiscard]] std::string type() const { return config.domain + "." + name; }
  /// The vendor's operator config.
  [[nodiscard]] fs::path yaml() const { return folder / (name + ".yaml"); }
};

/// A tiler may want the `axis` or `mode` of the one node that its operator stands for.
[[nodiscard]] graph::Attributes attributes_for_tiler(const graph::Model& spec);

/// What op.yaml says that the device computes the spec in: float16 if its inputs and outputs have that and no
/// other float type, else bfloat16.
[[nodiscard]] DType device_dtype(const graph::Model& spec);

/// `folder` need not be in ops/ yet.
[[nodiscard]] Operator load_operator(const std::string& name, const fs::path& folder);
[[nodiscard]] Operator load_operator(const Context& context, const std::string& name);

[[nodiscard]] project::CaseFile load_cases(const Operator& op);

/// All in the folder that can change a result on the AIE, with the library code that it takes in.
[[nodiscard]] FileSet sources_of(const Operator& op);

/// Held while writing several of an operator's files or reports, so that they come from one command.
[[nodiscard]] FileLock lock_operator(const Context& context, const std::string& name);

/// Throws InputError USE001, with near matches, for a name in `wanted` that is not among `names`.
void require_cases(const Operator& op, const std::vector<std::string>& wanted,
                   const std::vector<std::string>& names);

/// `inputs` is in the spec's order.
[[nodiscard]] TensorMap by_input_name(const Operator& op, std::vector<Tensor> inputs);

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
