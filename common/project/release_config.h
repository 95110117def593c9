#pragma once
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "base/files.h"
#include "graph/analysis/shapes.h"
#include "graph/rewrite/fixed_inputs.h"
#include "graph/rewrite/rewrite.h"

namespace opsmith::project {

/// A file of a repository on huggingface.co.
struct HubSource {
  std::string repo;
  std::string file;
  std::string sha256;
  /// Empty for the main branch.
  std::string revision;
  bool operator==(const HubSource&) const = default;
};

struct ReleaseOperator {
  std::string name;
  /// Words for graph::find_nodes: nodes that the operator must replace. May be empty.
  std::vector<std::string> nodes;
  /// Whether it also replaces every other instance of its spec.
  bool all_instances = true;
  bool operator==(const ReleaseOperator&) const = default;
};

/// models/<name>/release.yaml; docs/reference/formats.md describes it. Paths are as written: absolute, or
/// relative to that folder.
struct ReleaseConfig {
  std::variant<fs::path, HubSource> model;
  graph::Dims dims;
  /// For reference::input_sets_in.
  std::optional<fs::path> inputs;
  /// The least similarity of each output to the original's.
  double cosine = 0.999;
  /// Whether each instance gets an op type of its own.
  bool rename_instances = false;
  /// In the order in which they are stitched.
  std::vector<ReleaseOperator> operators;
  graph::FixedValues fixed;
  /// In the order in which they are applied, before any operator is stitched.
  std::vector<graph::RewriteStep> rewrites;
  /// For graph::with_references.
  std::vector<fs::path> references;
  bool operator==(const ReleaseConfig&) const = default;
};

/// `path` names the text in diagnostics. Throws InputError CFG001 to CFG004, with the line.
[[nodiscard]] ReleaseConfig parse_release_config(std::string_view text, const fs::path& path);
[[nodiscard]] std::string to_yaml(const ReleaseConfig& config);

/// What makes the model of a release from the model's file, beside its dimensions.
struct Preparation {
  /// Added to those that release.yaml has.
  graph::FixedValues fixed;
  /// In place of those that it has, unless empty.
  std::vector<graph::RewriteStep> rewrites;
  /// Likewise.
  std::vector<fs::path> references;
};

/// `text` with `dims`, `inputs` and `preparation` set and `operators` appended, each in place of any entry of
/// its name. Comments, order and line ends stay. Throws InputError CFG005 if the file's layout does not allow
/// that.
[[nodiscard]] std::string edit_release_config(std::string_view text, const fs::path& path,
                                              const graph::Dims& dims,
                                              const std::vector<ReleaseOperator>& operators,
                                              const std::optional<fs::path>& inputs = {},
                                              const Preparation& preparation = {});

}  // namespace opsmith::project
