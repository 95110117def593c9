#include "ascend/cost/timing.h"

#include <algorithm>
#include <map>
#include <set>

#include "ascend/cost/figures.h"

namespace opsmith::ascend {
namespace {

double cost_of(std::int64_t count, const std::string& cycles) {
  return static_cast<double>(count) * figure(cycles) / figure("clock_mhz");
}

double vector_us(const CoreWork& core) {
  double us = cost_of(core.vector_calls, "vector_call_cycles") +
              cost_of(core.scalar_accesses, "scalar_access_cycles");
  for (const auto& [call, repeats] : core.vector_repeats)
    us += cycles_per_repeat(call) * static_cast<double>(repeats) / figure("clock_mhz");
  return us;
}

/// Of the pipe that does these of the core's copies.
double pipe_us(const CoreWork& core, std::int64_t copies, std::int64_t bytes) {
  const std::int64_t rows = core.copied_rows * copies / std::max<std::int64_t>(1, core.loads + core.stores);
  return cost_of(copies, "copy_cycles") + cost_of(rows, "copied_row_cycles") +
         static_cast<double>(bytes) / figure("core_bytes_per_cycle") / figure("clock_mhz");
}

}  // namespace

double cycles_per_repeat(const std::string& call) {
  static const std::set<std::string> slow{"Div",  "Exp",        "Ln",    "Log", "Log10",
                                          "Log2", "Reciprocal", "Rsqrt", "Sqrt"};
  static const std::set<std::string> routines{"Acos",    "Asin", "Atan", "Cos", "Erf", "Gather", "Power",
                                              "Sigmoid", "Sign", "Silu", "Sin", "Tan", "Tanh"};
  if (slow.contains(call)) return figure("slow_repeat_cycles");
  if (routines.contains(call)) return figure("routine_repeat_cycles");
  if (call == "Sum" || call.find("Reduce") != std::string::npos) return figure("reduction_repeat_cycles");
  return call.find("Sort") != std::string::npos ? figure("sort_repeat_cycles") : 1;
}

double launch_us(std::size_t cores) {
  return figure("launch_us") + figure("core_start_us") * static_cast<double>(cores);
}

bool is_serial(const CoreWork& core) {
  // A queue for a parameter may be refilled now and then, and a barrier may end the kernel.
  const auto is_in_each_tile = [&](std::int64_t count) { return count > 1 && 2 * count >= core.tiles; };
  return core.tiles <= 1 || is_in_each_tile(core.single_buffer_waits + 1) ||
         is_in_each_tile(core.full_barriers);
}

Timing timing_of(const std::vector<CoreWork>& cores) {
  double loaded_us = 0;
  double stored_us = 0;
  for (const CoreWork& core : cores) {
    loaded_us += static_cast<double>(core.loaded_bytes) / (figure("gm_gb_per_s") * 1e3);
    stored_us += static_cast<double>(core.stored_bytes) / (figure("gm_gb_per_s") * 1e3);
  }
  std::map<std::string, double> busy{{"memory", loaded_us + stored_us}, {"launch", launch_us(cores.size())}};
  double slowest = 0;
  for (const CoreWork& core : cores) {
    const double loads = pipe_us(core, core.loads, core.loaded_bytes);
    const double stores = pipe_us(core, core.stores, core.stored_bytes);
    const double vector = vector_us(core);
    busy["copies"] = std::max({busy["copies"], loads, stores});
    busy["vector"] = std::max(busy["vector"], vector);
    // All cores load their first tile at the same time, and store their last.
    const auto stages = {std::max(loads, loaded_us), vector, std::max(stores, stored_us)};
    const double in_turn = std::max(loads, loaded_us) + vector + std::max(stores, stored_us);
    const double steady = std::max(std::ranges::max(stages), busy["memory"]);
    const double tiles = is_serial(core) ? 1 : static_cast<double>(core.tiles);
    slowest = std::max(slowest, steady + (in_turn - steady) / tiles);
  }
  return {busy["launch"] + slowest,
          std::ranges::max_element(busy, {}, [](const auto& entry) { return entry.second; })->first};
}

}  // namespace opsmith::ascend
