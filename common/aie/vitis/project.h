#pragma once
#include <map>
#include <string>
#include <vector>

#include "base/files.h"

// The folder in which scripts/vitis_driver.py works. Every path in it is relative, so it can move to a board.
namespace opsmith::aie::vitis {

inline constexpr const char* kDriverFile = "vitis_driver.py";
inline constexpr const char* kOwnCacheKey = "cache";

struct CustomOperator {
  /// "domain.name"
  std::string type;
  /// Of its nodes. 0 if the model has none, as with `match_on`.
  int inputs = 0;
  /// The name of the vendor's YAML among `files`.
  std::string yaml;
  FileSet files;
};

struct Project {
  /// In the binary format.
  std::string model;
  /// A valid vitisai_config.json.
  std::string config;
  std::vector<CustomOperator> operators;
  bool for_x86sim = false;
  /// The number of inputs of each of Quark's operators in the model, which the runtime must be told of too.
  std::map<std::string, std::size_t> quark_inputs;

  /// Of the operators that have nodes.
  [[nodiscard]] std::vector<std::string> types() const;
};

/// All that a compile reads. Its config keeps the compiler's evidence, and never has `runner_type`, which the
/// cache would remember.
[[nodiscard]] FileSet compile_files(const Project& project);

/// All that a run reads but for inputs.npz and cache/<cache_key>/.
[[nodiscard]] FileSet run_files(const Project& project, const std::string& cache_key, int runs);

}  // namespace opsmith::aie::vitis
