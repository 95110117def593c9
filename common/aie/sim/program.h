#pragma once
#include <map>
#include <string>
#include <vector>

#include "aie/plan/plan.h"
#include "base/files.h"

namespace opsmith::aie {

/// One kernel file, compiled for the host.
struct KernelLibrary {
  fs::path path;
  /// The entry_name of each row of its table.
  std::vector<std::string> entries;
};

/// All that the simulator needs to run one instance.
struct Program {
  Plan plan;
  /// By KernelCall::file.
  std::map<std::string, KernelLibrary> kernels;
};

/// The instantiation that a phase calls, in C++: "gelu<bfloat16, bfloat16>".
[[nodiscard]] std::string entry_name(const Plan& plan, const KernelCall& call);

}  // namespace opsmith::aie
