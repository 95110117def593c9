#pragma once
#include <map>
#include <nlohmann/json_fwd.hpp>
#include <string>
#include <vector>

namespace opsmith::report {

/// Nodes that stay on the CPU for one reason.
struct LeftOnCpu {
  std::string reason;
  /// Whether an operator written by hand could take them.
  bool curable = false;
  bool generatable = false;
  /// Whether they stay because their move would not gain.
  bool by_choice = false;
  /// Whether they are an operator's own, and would be of no use on the NPU.
  bool is_needed = false;
  /// How many there are of each type.
  std::map<std::string, std::size_t> op_types;
  /// A word that selects one of them.
  std::string example;

  [[nodiscard]] std::size_t nodes() const;
};

/// Where a scan predicts that a model's nodes will run.
struct Placement {
  /// The largest group first.
  std::vector<LeftOnCpu> left;
  std::size_t cpu_partitions = 0;
  std::size_t npu_partitions = 0;
  std::size_t uncertain_nodes = 0;

  [[nodiscard]] std::size_t cpu_nodes() const;
};

/// "30 Expand, 1 Cast: their shapes are not static; for example "a""
[[nodiscard]] std::string describe(const LeftOnCpu& group);
/// "3 NPU partitions; 31 nodes left on the CPU, in 2 partitions; 4 uncertain"
[[nodiscard]] std::string describe(const Placement& placement);

void to_json(nlohmann::json& json, const LeftOnCpu& group);
void to_json(nlohmann::json& json, const Placement& placement);

}  // namespace opsmith::report
