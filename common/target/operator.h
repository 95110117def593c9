#pragma once
#include <set>
#include <string>
#include <vector>

#include "graph/surgery/stitch.h"
#include "ir/formula.h"
#include "project/case_file.h"
#include "project/op_config.h"
#include "project/release_config.h"
#include "project/tuning_file.h"
#include "target/context.h"

namespace opsmith {

inline constexpr std::string_view kSpecFile = "spec.onnxtxt";
inline constexpr std::string_view kCasesFile = "test/cases.yaml";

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
};

/// A spec with its formula, so that it is lowered once.
struct LoweredSpec {
  /// Throws InputError GEN001.
  explicit LoweredSpec(graph::Model given);

  graph::Model model;
  ir::Formula formula;
};

/// The spec as a generated operator stores it, with free extents.
[[nodiscard]] graph::Model any_shape_spec(const LoweredSpec& spec);

/// The spec as the generators take it. Throws InputError GEN001, also if it holds weights.
[[nodiscard]] LoweredSpec spec_to_generate(const Operator& op);

/// A tiler may want the `axis` or `mode` of the one node that its operator stands for.
[[nodiscard]] graph::Attributes attributes_for_tiler(const graph::Model& spec);

/// The float types among the spec's inputs and outputs.
[[nodiscard]] std::set<DType> float_dtypes(const graph::Model& spec);

/// What op.yaml says that the device computes the spec in: float16 if its inputs and outputs have that and no
/// other float type, else bfloat16.
[[nodiscard]] DType device_dtype(const graph::Model& spec);

/// `folder` need not be in ops/ yet.
[[nodiscard]] Operator load_operator(const std::string& name, const fs::path& folder);
[[nodiscard]] Operator load_operator(const Context& context, const std::string& name);

[[nodiscard]] project::CaseFile load_cases(const Operator& op);

/// Held while writing several of an operator's files or reports, so that they come from one command.
[[nodiscard]] FileLock lock_operator(const Context& context, const std::string& name);

/// Held for the moment in which a command changes what all operators share, such as a release.yaml.
[[nodiscard]] FileLock lock_workspace(const project::Workspace& workspace);

/// Throws InputError USE001, with near matches, for a name in `wanted` that is not among `names`.
void require_cases(const Operator& op, const std::vector<std::string>& wanted,
                   const std::vector<std::string>& names);

/// `inputs` is in the spec's order.
[[nodiscard]] TensorMap by_input_name(const Operator& op, std::vector<Tensor> inputs);

/// None if the generators do not take the spec.
[[nodiscard]] std::optional<ir::Formula> formula_of(const Operator& op);

}  // namespace opsmith
