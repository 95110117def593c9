#pragma once
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "scan/scan.h"

// Private to this module: support.yaml, read. docs/guide/scan.md has the format.
namespace opsmith::scan {

struct OperatorSupport {
  Place place = Place::Npu;
  /// Empty takes any.
  std::vector<DType> dtypes;
  /// Further dtypes, for which a node is uncertain.
  std::vector<DType> uncertain_dtypes;
  std::optional<Category> category;
  std::string note;
};

struct Limit {
  std::set<std::string> types;
  /// Properties, each with the value that it must have for the limit to apply.
  std::map<std::string, std::string> when;
  std::string property;
  std::vector<std::string> one_of;
  std::optional<double> at_least;
  std::optional<double> at_most;
  Place place = Place::Cpu;
  std::string note;
};

struct Support {
  std::int64_t complete_opset = 0;
  std::int64_t partial_opset = 0;
  /// The highest that a model may have, whatever its nodes are. 0 for any.
  std::int64_t last_opset = 0;
  std::int64_t most_partitions = 0;
  std::int64_t least_work_percent = 0;
  std::set<std::string> heavy;
  /// Of a standard operator that `operators` lacks.
  Place unlisted = Place::Cpu;
  /// By qualified type.
  std::map<std::string, OperatorSupport> operators;
  /// By name.
  std::map<std::string, Limit> limits;
};

/// Ours for the device, and then the user's file on top.
[[nodiscard]] Support load_support(const std::string& device, const std::optional<fs::path>& overrides);

}  // namespace opsmith::scan
