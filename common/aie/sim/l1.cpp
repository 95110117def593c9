#include "aie/sim/l1.h"

#include <algorithm>
#include <cstring>

namespace opsmith::aie {

void L1Memory::reset(std::uint8_t poison, bool spread_apart) {
  poison_ = poison;
  spread_apart_ = spread_apart;
  if (!spread_apart) std::memset(memory_.begin() + kSpacing, poison, kL1Bytes);
}

void L1Memory::enter_phase(const Plan& plan, const KernelCall& call) {
  ports_.clear();
  slot_bytes_.clear();
  std::byte* base = memory_.begin() + kSpacing;
  for (const BufferId argument : call.arguments) {
    const Buffer& buffer = plan.buffers[argument];
    Storage storage{.element_bytes = size_of(buffer.type.dtype)};
    for (const std::int64_t address : buffer.slots) {
      storage.slots.push_back(base + address);
      if (!spread_apart_) continue;
      std::memset(storage.slots.back(), poison_, byte_count(buffer.type));
      base += kSpacing;
    }
    ports_.push_back(storage);
    slot_bytes_.push_back(byte_count(buffer.type));
  }
}

std::optional<L1Place> L1Memory::place_of(const void* address) const {
  if (!memory_.surrounds(address)) return std::nullopt;
  std::optional<L1Place> nearest;
  std::int64_t least_distance = 0;
  for (int port = 0; port < std::ssize(ports_); ++port) {
    for (const std::byte* slot : ports_[port].slots) {
      const std::int64_t offset = static_cast<const std::byte*>(address) - slot;
      const std::int64_t distance = std::max({-offset, offset - slot_bytes_[port] + 1, std::int64_t{0}});
      if (nearest && distance >= least_distance) continue;
      nearest = L1Place{port, slot, offset};
      least_distance = distance;
    }
  }
  return nearest;
}

}  // namespace opsmith::aie
