#pragma once
#include <optional>
#include <vector>

#include "aie/plan/plan.h"
#include "aie/sim/mapping.h"
#include "aie/sim/stream.h"

namespace opsmith::aie {

/// An address, told by the kernel argument that it lies in or nearest to.
struct L1Place {
  int port = 0;
  const std::byte* slot = nullptr;
  /// From the start of the slot; negative before it.
  std::int64_t offset = 0;
};

/// A core's memory. Buffers lie at the plan's addresses, so an overrun hits its neighbour as on the device.
/// For the memory check they are spread far apart instead, each keeping its alignment.
class L1Memory {
 public:
  /// Forgets the contents: memory holds `poison` until it is written.
  void reset(std::uint8_t poison, bool spread_apart);

  /// Lays out the arguments of a phase's kernel.
  void enter_phase(const Plan& plan, const KernelCall& call);

  [[nodiscard]] const Storage& storage(int port) const { return ports_[port]; }
  [[nodiscard]] std::int64_t slot_bytes(int port) const { return slot_bytes_[port]; }

  /// False for an address that has nothing to do with L1, such as the stack's.
  [[nodiscard]] bool surrounds(const void* address) const { return memory_.surrounds(address); }
  /// None unless it surrounds the address.
  [[nodiscard]] std::optional<L1Place> place_of(const void* address) const;

 private:
  static constexpr std::int64_t kSpacing = 1 << 20;

  Mapping memory_{8 * kSpacing};
  std::uint8_t poison_ = 0;
  bool spread_apart_ = false;
  std::vector<Storage> ports_;
  std::vector<std::int64_t> slot_bytes_;
};

}  // namespace opsmith::aie
