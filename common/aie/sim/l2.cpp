#include "aie/sim/l2.h"

#include <algorithm>

#include "base/text.h"

namespace opsmith::aie {
namespace {

constexpr std::int64_t kCacheLineBytes = 64;

bool has_overlapping_writers(const Phase& phase, BufferId buffer) {
  std::vector<Run> runs;
  for (const Transfer& transfer : phase.transfers) {
    for (const Leg& leg : transfer.legs) {
      if (leg.target.buffer != buffer) continue;
      RunCursor cursor(leg.target);
      for (std::int64_t left = volume(leg.target); left > 0; left -= runs.back().length) {
        runs.push_back(cursor.next(left));
      }
    }
  }
  std::ranges::sort(runs, {}, &Run::offset);
  const auto overlap = [](const Run& low, const Run& high) { return low.offset + low.length > high.offset; };
  return std::ranges::adjacent_find(runs, overlap) != runs.end();
}

std::int64_t padded_slot_bytes(const Buffer& buffer) {
  return (byte_count(buffer.type) + kCacheLineBytes - 1) / kCacheLineBytes * kCacheLineBytes;
}

}  // namespace

L2Memory::L2Memory(const Plan& plan, const Phase& phase, std::vector<std::byte>& memory,
                   std::uint8_t poison) {
  std::int64_t total = kCacheLineBytes;
  for (const Transfer& transfer : phase.transfers) {
    for (const Leg& leg : transfer.legs) {
      for (const BufferId id : {leg.source.buffer, leg.target.buffer}) {
        const Buffer& buffer = plan.buffers[id];
        if (buffer.level != Level::L2 || storage_.contains(id)) continue;
        storage_[id].element_bytes = size_of(buffer.type.dtype);
        total += std::ssize(buffer.slots) * padded_slot_bytes(buffer);
      }
    }
  }
  memory.assign(total, std::byte{poison});

  std::byte* next = memory.data() + -reinterpret_cast<std::uintptr_t>(memory.data()) % kCacheLineBytes;
  for (auto& [id, storage] : storage_) {
    const Buffer& buffer = plan.buffers[id];
    for (; storage.slots.size() < buffer.slots.size(); next += padded_slot_bytes(buffer)) {
      storage.slots.push_back(next);
    }
    if (has_overlapping_writers(phase, id)) {
      watches_[id].written_in.assign(buffer.slots.size() * element_count(buffer.type.shape), -1);
    }
  }
}

std::vector<BufferId> L2Memory::buffers() const {
  std::vector<BufferId> ids;
  for (const auto& entry : storage_) ids.push_back(entry.first);
  return ids;
}

Diagnostic conflict_diagnostic(const Buffer& buffer, std::int64_t element) {
  return {
      .rule = "AIE025",
      .severity = Severity::Warning,
      .where = buffer.origin,
      .what = sformat("two writers leave different values in element {} of {}; on the device either may win",
                      to_text(coordinates_of(element, buffer.type.shape)), buffer.name),
      .fix = "give each core and stamp its own slice to write, or make them compute the same values"};
}

}  // namespace opsmith::aie
