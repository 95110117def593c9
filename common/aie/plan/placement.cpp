#include "aie/plan/placement.h"

#include <algorithm>
#include <span>

#include "aie/plan/arithmetic.h"
#include "aie/plan/memory_map.h"

namespace opsmith::aie {
namespace {

/// The widest vector load.
constexpr std::int64_t kSlotAlignment = 64;
/// Three ports, two slots each. A phase with more breaks another rule, and would make the search long.
constexpr std::size_t kMostSlots = 6;

/// Tries every way to deal `slots` out to `gaps`, lowest addresses first.
bool deal_slots(std::span<Region> slots, Footprint& gaps) {
  if (slots.empty()) return true;
  Region& slot = slots.front();
  for (Interval& gap : gaps) {
    const std::int64_t begin = gap.begin;
    slot.address = round_up(begin, kSlotAlignment);
    if (slot.end() > gap.end) continue;
    gap.begin = slot.end();
    if (deal_slots(slots.subspan(1), gaps)) return true;
    gap.begin = begin;
  }
  return false;
}

/// The bytes that are taken in any phase that uses the buffer of one of `slots`.
Footprint taken_around(const Plan& plan, const std::vector<Region>& slots) {
  Footprint taken;
  for (const Stamp& stamp : plan.stamps) {
    for (const Phase& phase : stamp.phases) {
      const auto is_used = [&](const Region& slot) {
        return std::ranges::count(phase.kernel.arguments, slot.buffer) > 0;
      };
      if (std::ranges::none_of(slots, is_used)) continue;
      for (const Region& region : memory_map(plan, phase, Level::L1)) {
        unite(taken, {{region.address, region.end()}});
      }
    }
  }
  return taken;
}

void place_phase(Plan& plan, const Phase& phase, const std::map<BufferId, int>& slot_counts) {
  std::vector<Region> slots;
  for (const BufferId id : buffers_of(plan, phase, Level::L1)) {
    if (!slot_counts.contains(id) || !plan.buffers[id].slots.empty()) continue;
    for (int slot = 0; slot < slot_counts.at(id); ++slot) {
      slots.push_back({.buffer = id, .slot = slot, .bytes = byte_count(plan.buffers[id].type)});
    }
  }
  if (slots.empty() || slots.size() > kMostSlots) return;

  const Footprint free = without({{0, kL1Bytes}}, taken_around(plan, slots));
  for (const Interval reserved : {kDocumentedReserve, stack_window(plan)}) {
    Footprint gaps = without(free, {reserved});
    if (!deal_slots(slots, gaps)) continue;
    for (const Region& slot : slots) plan.buffers[slot.buffer].slots.push_back(slot.address);
    return;
  }
}

}  // namespace

Interval stack_window(const Plan& plan) {
  const std::int64_t wanted = plan.stack_bytes.value_or(0) + plan.heap_bytes.value_or(0);
  const std::int64_t bytes = std::clamp<std::int64_t>(wanted, 0x2000, 0x4000);
  const std::int64_t end = std::min(0xB000 + bytes, kDocumentedReserve.end);
  return {end - bytes, end};
}

void place_in_l1(Plan& plan, const std::map<BufferId, int>& slot_counts) {
  for (const Stamp& stamp : plan.stamps) {
    for (const Phase& phase : stamp.phases) place_phase(plan, phase, slot_counts);
  }
}

}  // namespace opsmith::aie
