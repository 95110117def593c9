#include "aie/plan/memory_map.h"

#include <algorithm>

#include "aie/plan/overlay.h"
#include "base/text.h"

namespace opsmith::aie {

std::vector<BufferId> buffers_of(const Plan& plan, const Phase& phase, Level level) {
  std::vector<BufferId> ids;
  const auto add = [&](BufferId id) {
    if (plan.buffers[id].level == level && std::ranges::find(ids, id) == ids.end()) ids.push_back(id);
  };
  for (const BufferId id : phase.kernel.arguments) add(id);
  for (const Transfer& transfer : phase.transfers) {
    for (const Leg& leg : transfer.legs) {
      add(leg.source.buffer);
      add(leg.target.buffer);
    }
  }
  std::ranges::sort(ids);
  return ids;
}

std::vector<Region> memory_map(const Plan& plan, const Phase& phase, Level level) {
  std::vector<Region> regions;
  for (const BufferId id : buffers_of(plan, phase, level)) {
    const Buffer& buffer = plan.buffers[id];
    for (int slot = 0; slot < std::ssize(buffer.slots); ++slot) {
      regions.push_back({id, slot, buffer.slots[slot], byte_count(buffer.type)});
    }
  }
  std::ranges::stable_sort(regions, {}, &Region::address);
  return regions;
}

DdrTraffic ddr_traffic(const Plan& plan, const Phase& phase) {
  DdrTraffic traffic;
  for (const Transfer& transfer : phase.transfers) {
    for (const Pattern* side : {&transfer.legs.front().source, &transfer.legs.front().target}) {
      const Buffer& buffer = plan.buffers[side->buffer];
      if (buffer.level != Level::L3) continue;
      const std::int64_t bytes = volume(*side) * size_of(buffer.type.dtype);
      traffic.bytes += bytes;
      if (!buffer.operand) traffic.scratch_bytes += bytes;
    }
  }
  return traffic;
}

std::string address_text(Level level, std::int64_t address) {
  if (level != Level::L2) return sformat("0x{:X}", address);
  return sformat("MT{}+0x{:X}", address / kMemoryTileBytes, address % kMemoryTileBytes);
}

}  // namespace opsmith::aie
