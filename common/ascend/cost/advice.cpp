#include "ascend/cost/advice.h"

#include <algorithm>
#include <functional>
#include <utility>

#include "ascend/cost/timing.h"
#include "base/text.h"

namespace opsmith::ascend {
namespace {

using Cores = std::vector<CoreWork>;

/// From this size on, a copy is known to reach the full bandwidth.
constexpr std::int64_t kEfficientCopyBytes = 16384;
/// Repeats of 256 B in a call on a tile of that size.
constexpr std::int64_t kEfficientRepeats = kEfficientCopyBytes / 256;
/// With these, little of a pipeline is its fill and its drain.
constexpr std::int64_t kManyTiles = 16;

std::int64_t total(const Cores& cores, std::int64_t CoreWork::* count) {
  std::int64_t sum = 0;
  for (const CoreWork& core : cores) sum += core.*count;
  return sum;
}

std::int64_t repeats_of(const CoreWork& core) {
  std::int64_t sum = 0;
  for (const auto& entry : core.vector_repeats) sum += entry.second;
  return sum;
}

double gain_if(const Cores& cores, const std::function<void(CoreWork&)>& change) {
  Cores changed = cores;
  std::ranges::for_each(changed, change);
  return timing_of(cores).us - timing_of(changed).us;
}

report::Advice on_idle_cores(const Cores& cores) {
  const std::int64_t all = Platform{}.vector_cores;
  const auto share = [&](std::int64_t sum) { return (sum + all - 1) / all; };
  CoreWork even;
  for (const auto count :
       {&CoreWork::vector_calls, &CoreWork::scalar_accesses, &CoreWork::loads, &CoreWork::stores,
        &CoreWork::copied_rows, &CoreWork::loaded_bytes, &CoreWork::stored_bytes, &CoreWork::tiles,
        &CoreWork::single_buffer_waits, &CoreWork::full_barriers})
    even.*count = share(total(cores, count));
  for (const CoreWork& core : cores) {
    for (const auto& [call, repeats] : core.vector_repeats) even.vector_repeats[call] += repeats;
  }
  for (auto& entry : even.vector_repeats) entry.second = share(entry.second);
  return {"tiling",
          std::ssize(cores) < all
              ? sformat("only {} of {} cores work; divide the work finer, and raise the block dim",
                        cores.size(), all)
              : "the cores have unequal shares; divide the work in smaller units",
          timing_of(cores).us - timing_of(Cores(all, even)).us};
}

report::Advice on_small_copies(const Cores& cores) {
  const std::int64_t bytes = total(cores, &CoreWork::loaded_bytes) + total(cores, &CoreWork::stored_bytes);
  const std::int64_t copies = total(cores, &CoreWork::loads) + total(cores, &CoreWork::stores);
  return {"copies",
          sformat("a copy moves {} B on average, in rows of {} B; move several rows at once, 16 KB or more",
                  bytes / std::max<std::int64_t>(1, copies),
                  bytes / std::max<std::int64_t>(1, total(cores, &CoreWork::copied_rows))),
          gain_if(cores, [](CoreWork& core) {
            core.loads = std::min(core.loads, core.loaded_bytes / kEfficientCopyBytes + 1);
            core.stores = std::min(core.stores, core.stored_bytes / kEfficientCopyBytes + 1);
            core.copied_rows = std::min(core.copied_rows, core.loads + core.stores);
          })};
}

report::Advice on_scalar_accesses(const Cores& cores) {
  return {
      "API use",
      sformat("GetValue and SetValue are called {} times; keep the values in vectors, with Brcb or Gather",
              total(cores, &CoreWork::scalar_accesses)),
      gain_if(cores, [](CoreWork& core) { core.scalar_accesses = 0; })};
}

report::Advice on_short_vectors(const Cores& cores) {
  std::int64_t repeats = 0;
  for (const CoreWork& core : cores) repeats += repeats_of(core);
  return {
      "API use",
      sformat(
          "a vector call has {:.1f} repeats on average; give each call more rows, through its repeat strides",
          static_cast<double>(repeats) /
              static_cast<double>(std::max<std::int64_t>(1, total(cores, &CoreWork::vector_calls)))),
      gain_if(cores, [](CoreWork& core) {
        core.vector_calls = std::min(core.vector_calls, repeats_of(core) / kEfficientRepeats + 1);
      })};
}

report::Advice on_slowest_call(const Cores& cores) {
  std::map<std::string, double> extra_cycles{{"", 0}};
  for (const CoreWork& core : cores) {
    for (const auto& [call, repeats] : core.vector_repeats)
      extra_cycles[call] += (cycles_per_repeat(call) - 1) * static_cast<double>(repeats);
  }
  const std::string slowest =
      std::ranges::max_element(extra_cycles, {}, [](const auto& entry) { return entry.second; })->first;
  const bool reduces = slowest.find("Reduce") != std::string::npos;
  return {"API use",
          sformat("{} takes {} cycles a repeat; {}", slowest, cycles_per_repeat(slowest),
                  reduces ? "fold a row with Add or Max first"
                          : "call it on fewer elements, or compose it of faster calls"),
          gain_if(cores, [&](CoreWork& core) {
            core.vector_repeats["Add"] += std::exchange(core.vector_repeats[slowest], 0);
          })};
}

report::Advice on_rereads(const Cores& cores, double least_bytes) {
  const auto loaded = static_cast<double>(total(cores, &CoreWork::loaded_bytes));
  const auto stored = static_cast<double>(total(cores, &CoreWork::stored_bytes));
  const double needed = std::clamp((least_bytes - stored) / std::max(1.0, loaded), 0.0, 1.0);
  const auto lessen = [&](std::int64_t& count) {
    count = static_cast<std::int64_t>(needed * static_cast<double>(count));
  };
  return {"memory",
          sformat("it moves {:.2f} times its tensors' bytes; keep in the UB what it loads again",
                  (loaded + stored) / std::max(1.0, least_bytes)),
          gain_if(cores, [&](CoreWork& core) {
            lessen(core.loaded_bytes);
            lessen(core.loads);
          })};
}

report::Advice on_overlap(const Cores& cores) {
  const CoreWork& first = cores.front();
  const std::string text =
      first.tiles <= 1 || !is_serial(first) ? sformat(
                                                  "a core has {}, so the first load and the last store "
                                                  "overlap nothing; try `tune`, or smaller tiles",
                                                  counted(std::max<std::int64_t>(1, first.tiles), "tile"))
      : first.full_barriers > first.single_buffer_waits
          ? "PipeBarrier<PIPE_ALL> stops all pipes in each tile; order them with queues or flags"
          : "a queue has one buffer, so copies and vector work take turns; give InitBuffer two";
  return {"pipelining", text, gain_if(cores, [](CoreWork& core) {
            core.single_buffer_waits = core.full_barriers = 0;
            core.tiles =
                std::max(core.tiles, std::min(kManyTiles, core.loaded_bytes / (kEfficientCopyBytes / 4)));
          })};
}

}  // namespace

std::vector<report::Advice> advice_on(const Cores& cores, double least_bytes) {
  if (cores.empty()) return {};
  std::vector advice{on_idle_cores(cores),    on_small_copies(cores), on_scalar_accesses(cores),
                     on_short_vectors(cores), on_slowest_call(cores), on_rereads(cores, least_bytes),
                     on_overlap(cores)};
  const double least_gain_us = 0.01 * timing_of(cores).us;
  std::erase_if(advice, [&](const report::Advice& each) { return each.saving_us < least_gain_us; });
  std::ranges::stable_sort(advice, std::greater{}, &report::Advice::saving_us);
  return advice;
}

}  // namespace opsmith::ascend
