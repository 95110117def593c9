#pragma once
#include <string>
#include <vector>

#include "base/files.h"

namespace opsmith::aie::vitis {

/// Why the compiler left something to the CPU. Any part may be empty.
struct CpuReason {
  std::string layer;
  std::string op_type;
  std::string message;
};

/// From a compile's log, one of its MLIR files, its JSON list of unsupported operators, or a folder of these.
[[nodiscard]] std::vector<CpuReason> read_cpu_reasons(const fs::path& path);

}  // namespace opsmith::aie::vitis
