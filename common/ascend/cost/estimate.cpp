#include "ascend/cost/estimate.h"

#include <algorithm>
#include <map>
#include <set>

#include "base/text.h"

namespace opsmith::ascend {
namespace {

// Published for the 910B2.
constexpr double kCoreCyclesPerUs = 1800;
constexpr double kGmBytesPerUs = 1.6e6;
constexpr double kSlowRepeatCycles = 2;
constexpr double kReductionRepeatCycles = 7;
constexpr double kSortRepeatCycles = 32;

// Assumed.
constexpr double kLaunchUs = 2;
constexpr double kRoutineRepeatCycles = 20;
constexpr double kVectorCallCycles = 10;
constexpr double kScalarAccessCycles = 10;
constexpr double kCopyCycles = 100;
constexpr double kCopiedRowCycles = 4;
constexpr double kCoreBytesPerCycle = 64;

double cycles_per_repeat(const std::string& call) {
  static const std::set<std::string> slow{"Div", "Exp", "Ln", "Reciprocal", "Rsqrt", "Sqrt"};
  static const std::set<std::string> routines{"Erf", "Gather", "Sigmoid", "Tanh"};
  if (slow.contains(call)) return kSlowRepeatCycles;
  if (routines.contains(call)) return kRoutineRepeatCycles;
  if (call.find("Reduce") != std::string::npos) return kReductionRepeatCycles;
  return call.find("Sort") != std::string::npos ? kSortRepeatCycles : 1;
}

double vector_us(const CoreWork& core) {
  double cycles = kVectorCallCycles * static_cast<double>(core.vector_calls) +
                  kScalarAccessCycles * static_cast<double>(core.scalar_accesses);
  for (const auto& [call, repeats] : core.vector_repeats)
    cycles += cycles_per_repeat(call) * static_cast<double>(repeats);
  return cycles / kCoreCyclesPerUs;
}

double copies_us(const CoreWork& core) {
  // Loads and stores have a pipe each.
  const auto pipe_cycles = [](std::int64_t copies, std::int64_t bytes) {
    return kCopyCycles * static_cast<double>(copies) + static_cast<double>(bytes) / kCoreBytesPerCycle;
  };
  const double cycles =
      std::max(pipe_cycles(core.loads, core.loaded_bytes), pipe_cycles(core.stores, core.stored_bytes));
  return (cycles + kCopiedRowCycles * static_cast<double>(core.copied_rows)) / kCoreCyclesPerUs;
}

}  // namespace

report::CaseProfile estimate_call(const Call& call, const CallResult& run) {
  std::map<std::string, double> us{{"memory", 0}, {"copies", 0}, {"vector", 0}};
  for (const CoreWork& core : run.cores) {
    us["memory"] += static_cast<double>(core.loaded_bytes + core.stored_bytes) / kGmBytesPerUs;
    us["copies"] = std::max(us["copies"], copies_us(core));
    us["vector"] = std::max(us["vector"], vector_us(core));
  }
  const auto& [slowest, slowest_us] =
      *std::ranges::max_element(us, {}, [](const auto& entry) { return entry.second; });

  std::size_t bytes = 0;
  for (const std::vector<Tensor>* tensors : {&call.inputs, &run.outputs.value()}) {
    for (const Tensor& tensor : *tensors) bytes += tensor.bytes.size();
  }
  return {.shape = run.outputs->front().type.shape,
          .estimate_us = kLaunchUs + slowest_us,
          .floor = {.bytes = static_cast<double>(bytes), .bytes_per_us = kGmBytesPerUs},
          .bottleneck = slowest_us < kLaunchUs ? "launch" : slowest,
          .usage = {{"cores", "cores", std::ssize(run.cores)}, {"ub_bytes", "UB bytes", run.ub_bytes}}};
}

std::vector<std::string> cost_assumptions() {
  return {
      "The estimate is a launch plus the longest of three, as if they overlapped fully: all cores' traffic, "
      "the "
      "busiest core's copies, and the busiest core's vector work. It was never compared with a device.",
      sformat(
          "Published: {} MHz and {} TB/s. A repeat of 256 B takes 1 cycle, {} for Exp, Ln, Sqrt and Div, {} "
          "for a reduction and {} for a sort.",
          kCoreCyclesPerUs, kGmBytesPerUs / 1e6, kSlowRepeatCycles, kReductionRepeatCycles,
          kSortRepeatCycles),
      sformat(
          "Assumed: {} us for a launch, no L2 hits and {} B a cycle for a core's copies; in cycles, {} for a "
          "copy, {} for each of its rows, {} for a vector call, {} for a scalar access, and {} for a repeat "
          "of Tanh, Erf, Sigmoid or Gather.",
          kLaunchUs, kCoreBytesPerCycle, kCopyCycles, kCopiedRowCycles, kVectorCallCycles,
          kScalarAccessCycles, kRoutineRepeatCycles)};
}

}  // namespace opsmith::ascend
