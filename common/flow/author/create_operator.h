#pragma once
#include <optional>
#include <string>
#include <vector>

#include "target/target.h"

namespace opsmith::flow {

/// All that a new operator's folder is made from.
struct Blueprint {
  std::string name;
  project::OpConfig config;
  graph::Model spec;
  /// The target's own files.
  FileSet implementation;
  /// Input shapes that are in real use; each gets a test case.
  std::vector<std::vector<Shape>> production;
};

/// The blueprint of a generated operator, which takes any shapes. `spec` is from make_spec or normalize_spec.
/// Throws InputError GEN001 if it cannot be generated.
[[nodiscard]] Blueprint generated_blueprint(const std::string& name, const graph::Model& spec,
                                            const std::string& domain, const Target& target);

/// Adds a case for these inputs, unless there is one.
void add_production_case(Blueprint& blueprint, const std::vector<TensorType>& inputs);

/// The text of a new cases.yaml.
[[nodiscard]] std::string default_case_file(const graph::Model& spec, bool rank_free,
                                            const std::vector<std::vector<Shape>>& production);

/// All that load_operator and load_cases read, and the implementation.
[[nodiscard]] FileSet source_files(const Blueprint& blueprint);

/// Writes ops/<name>, whole or not at all, and returns its files. Throws InputError PRJ004 if it exists.
std::vector<fs::path> create_operator(const Context& context, const Blueprint& blueprint);

}  // namespace opsmith::flow
