#pragma once
#include <memory>

#include "aie/sim/ddr.h"
#include "aie/sim/options.h"
#include "aie/sim/program.h"
#include "aie/sim/team.h"
#include "base/diagnostic.h"

namespace opsmith::aie {

class SimCore;

/// Executes plans with their compiled kernels. It keeps its cores and their loaded kernels from run to run,
/// but each run starts from fresh statics, modes and memory. One run at a time.
class Simulator {
 public:
  Simulator();
  ~Simulator();

  /// Fills `tensors.output` and returns the warnings. Throws CheckError if the operator fails.
  /// Requires a plan without errors, and tensors of its instance's types.
  Diagnostics run(const Program& program, const NodeTensors& tensors, const SimOptions& options = {},
                  const ThreadPool& pool = {});

 private:
  Diagnostics run_once(const Program& program, const NodeTensors& tensors, const SimOptions& options,
                       const ThreadPool& pool, std::uint8_t poison);

  /// One stamp's worth: stamps cannot see each other, so they take turns.
  std::vector<std::unique_ptr<SimCore>> cores_;
  std::vector<std::byte> l2_memory_;
};

}  // namespace opsmith::aie
