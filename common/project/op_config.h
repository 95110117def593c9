#pragma once
#include <map>
#include <string>
#include <variant>
#include <vector>

#include "base/dtype.h"
#include "base/files.h"

namespace opsmith::project {

using NodeAttribute =
    std::variant<std::int64_t, float, std::string, std::vector<std::int64_t>, std::vector<float>>;

/// ops/<name>/op.yaml; docs/reference/formats.md describes it.
struct OpConfig {
  std::string domain = "mydomain";
  /// "aie", "ascend"
  std::vector<std::string> targets = {"aie"};
  /// The types that the device computes in.
  std::vector<DType> dtypes = {DType::BFloat16};
  /// Whether the spec's inputs take shapes of any rank.
  bool rank_free = false;
  /// Whether several outputs are stacked in the node's result, rather than flattened end to end.
  bool stacks_outputs = false;
  /// What the custom node carries for a hand-written tiler, over what the spec gives.
  std::map<std::string, NodeAttribute> attributes;
  /// The SHA-256 of each file as it was generated, by its path in the folder.
  std::map<std::string, std::string> generated;
  bool operator==(const OpConfig&) const = default;
};

/// Throws InputError CFG001 to CFG004, with the file and line.
[[nodiscard]] OpConfig read_op_config(const fs::path& path);
[[nodiscard]] std::string to_yaml(const OpConfig& config);

/// The text of the op.yaml at `path`, changed to say `wanted`. Comments stay in place if only hashes and
/// targets change, and else move to the top.
[[nodiscard]] std::string edited_op_config(const fs::path& path, const OpConfig& wanted);

/// For OpConfig::generated.
[[nodiscard]] std::map<std::string, std::string> hashes_of(const FileSet& files);

/// Whether `file` in `folder` is a generated file that nobody has edited. A checkout or an editor may add a
/// byte order mark and turn line ends into CRLF, which is no edit.
[[nodiscard]] bool is_as_generated(const OpConfig& config, const fs::path& folder, const std::string& file);

/// The generated files in `folder` that have been edited since. A missing file is not among them.
[[nodiscard]] std::vector<std::string> edited_files(const OpConfig& config, const fs::path& folder);

}  // namespace opsmith::project
