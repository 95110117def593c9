#include "aie/plan/arithmetic.h"
#include "aie/plan/findings.h"
#include "aie/plan/memory_map.h"
#include "aie/plan/overlay.h"
#include "aie/plan/placement.h"

namespace opsmith::aie {
namespace {

constexpr std::int64_t kLargestL2Buffer = 0x100000;
constexpr std::int64_t kMostStackAndHeap = 16384;
constexpr std::int64_t kRiskyStackAndHeap = 12288;

bool touches(const Region& region, Interval bytes) {
  return region.address < bytes.end && bytes.begin < region.end();
}

std::string range_text(Level level, Interval bytes) {
  return sformat("{} to {}", address_text(level, bytes.begin), address_text(level, bytes.end - 1));
}

std::string region_text(const Plan& plan, const Region& region) {
  const Buffer& buffer = plan.buffers[region.buffer];
  return sformat("{} at {}", describe(buffer), range_text(buffer.level, {region.address, region.end()}));
}

void check_overlaps(const Plan& plan, const std::vector<Region>& regions, Findings& findings) {
  for (auto low = regions.begin(); low != regions.end(); ++low) {
    for (auto high = low + 1; high != regions.end() && high->address < low->end(); ++high) {
      const Buffer& buffer = plan.buffers[high->buffer];
      const std::string fix =
          sformat("move the second to {} or beyond", address_text(buffer.level, round_up(low->end(), 64)));
      const std::string both = sformat("{} overlaps {}", region_text(plan, *low), region_text(plan, *high));
      if (low->buffer == high->buffer) {
        findings.error("AIE014", buffer.origin,
                       sformat("the slots of {} are {} B apart, but each takes {} B", describe(buffer),
                               high->address - low->address, low->bytes),
                       fix + "; addresses count bytes, not elements");
      } else if (buffer.level == Level::L1) {
        findings.error("AIE016", buffer.origin, "in L1, " + both, fix);
      } else {
        findings.warning("AIE015", buffer.origin, "in L2, " + both, fix);
      }
    }
  }
}

void check_l1_buffers(const Plan& plan, const Phase& phase, Findings& findings) {
  const std::vector<BufferId> ids = buffers_of(plan, phase, Level::L1);
  for (const BufferId id : ids) {
    const Buffer& buffer = plan.buffers[id];
    if (const std::int64_t bytes = byte_count(buffer.type); bytes % kWordBytes != 0) {
      findings.error("AIE020", buffer.origin,
                     sformat("{} takes {} B of L1, which is no multiple of 4", describe(buffer), bytes),
                     sformat("enlarge it to {} B", round_up(bytes, kWordBytes)));
    }
  }
  const auto unplaced =
      std::ranges::find_if(ids, [&](BufferId id) { return plan.buffers[id].slots.empty(); });
  if (unplaced == ids.end()) return;
  std::vector<std::string> sizes;
  for (const BufferId id : ids) {
    sizes.push_back(sformat("{} B for {}", byte_count(plan.buffers[id].type), plan.buffers[id].name));
  }
  const Interval stack = stack_window(plan);
  findings.error("AIE019", plan.buffers[*unplaced].origin,
                 sformat("the buffers do not fit L1, which has {} B below the stack and {} B above it; each "
                         "slot needs {}",
                         stack.begin, kL1Bytes - stack.end, join(sizes)),
                 "make the tiles smaller, or a buffer SingleBuffered");
}

void check_l1_region(const Plan& plan, const Region& region, Findings& findings) {
  const Buffer& buffer = plan.buffers[region.buffer];
  const char* const fix = "keep L1 buffers below 0xA000 or within 0xE000 to 0xFFFF";
  if (region.address < 0 || region.end() > kL1Bytes) {
    findings.error("AIE016", buffer.origin, sformat("{} leaves the 64 KiB of L1", region_text(plan, region)),
                   fix);
  } else if (touches(region, stack_window(plan))) {
    findings.error("AIE017", buffer.origin,
                   sformat("{} overlaps the stack and heap at {}", region_text(plan, region),
                           range_text(Level::L1, stack_window(plan))),
                   fix);
  } else if (touches(region, kDocumentedReserve) && !buffer.placed_automatically) {
    findings.warning("AIE018", buffer.origin,
                     sformat("{} touches {}, which the vendor reserves for the stack and heap",
                             region_text(plan, region), range_text(Level::L1, kDocumentedReserve)),
                     fix);
  }
}

bool is_within_l2(const Region& region) {
  return region.bytes <= kLargestL2Buffer && region.address >= 0 &&
         region.end() <= kMemoryTiles * kMemoryTileBytes;
}

void check_l2_buffers(const Plan& plan, const Phase& phase, const std::vector<Region>& regions,
                      Findings& findings) {
  for (const BufferId id : buffers_of(plan, phase, Level::L2)) {
    const Buffer& buffer = plan.buffers[id];
    if (!buffer.slots.empty()) continue;
    findings.error(
        "AIE013", buffer.origin,
        sformat("{} has no place in L2; only L1 buffers are placed automatically", describe(buffer)),
        "pass locations=[Location(col, 0, offset)] to TensorVar.make");
  }
  for (const Region& region : regions) {
    if (is_within_l2(region)) continue;
    findings.error("AIE013", plan.buffers[region.buffer].origin,
                   sformat("{} takes {} B; an L2 buffer may take 1 MiB, within MT0 to MT3 of 512 KiB each",
                           region_text(plan, region), region.bytes),
                   "hold one slice at a time, and refill it with setTemporalIterations");
  }
}

void check_reach(const Plan& plan, const Transfer& transfer, const std::vector<Region>& regions,
                 Findings& findings) {
  const Overlay& overlay = overlay_of(plan.device);
  const int home = channels_of(overlay, transfer.route).at(transfer.channel).memory_tile;
  const int first = std::max(home - 1, 0);
  const int last = std::min(home + 1, kMemoryTiles - 1);
  for (const Region& region : regions) {
    const bool is_used = std::ranges::any_of(transfer.legs, [&](const Leg& leg) {
      return leg.source.buffer == region.buffer || leg.target.buffer == region.buffer;
    });
    const bool is_reached =
        region.address >= first * kMemoryTileBytes && region.end() <= (last + 1) * kMemoryTileBytes;
    if (!is_used || is_reached || !is_within_l2(region)) continue;
    findings.error("AIE012", transfer.origin,
                   sformat("{} reaches MT{} to MT{}, but not all of {}",
                           channel_name(overlay, transfer.route, transfer.channel), first, last,
                           region_text(plan, region)),
                   "move the buffer, or take a channel whose mem_tile_port.tile_col is at most one away");
  }
}

}  // namespace

void check_memory(const Plan& plan, const Phase& phase, Findings& findings) {
  const std::vector<Region> l1 = memory_map(plan, phase, Level::L1);
  check_l1_buffers(plan, phase, findings);
  for (const Region& region : l1) check_l1_region(plan, region, findings);
  check_overlaps(plan, l1, findings);

  const std::vector<Region> l2 = memory_map(plan, phase, Level::L2);
  check_l2_buffers(plan, phase, l2, findings);
  for (const Transfer& transfer : phase.transfers) check_reach(plan, transfer, l2, findings);
  check_overlaps(plan, l2, findings);
}

void check_stack(const Plan& plan, Findings& findings) {
  const std::int64_t bytes = plan.stack_bytes.value_or(0) + plan.heap_bytes.value_or(0);
  if (bytes < kRiskyStackAndHeap) return;
  const std::string sum = sformat("stack_size and heap_size add up to {} B", bytes);
  const std::string fix =
      sformat("keep them below {} B together, and large arrays in a port's buffer", kRiskyStackAndHeap);
  if (bytes > kMostStackAndHeap) {
    findings.error("AIE023", "", sformat("{}; a core allows {} B", sum, kMostStackAndHeap), fix);
  } else {
    findings.warning("AIE023", "", sformat("{}, close to a core's {} B", sum, kMostStackAndHeap), fix);
  }
}

}  // namespace opsmith::aie
