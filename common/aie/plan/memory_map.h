#pragma once
#include <cstdint>
#include <string>
#include <vector>

#include "aie/plan/plan.h"

namespace opsmith::aie {

/// The buffers of `level` that `phase` uses, in the plan's order.
[[nodiscard]] std::vector<BufferId> buffers_of(const Plan& plan, const Phase& phase, Level level);

/// One slot of a buffer: the bytes [address, address + bytes).
struct Region {
  BufferId buffer = 0;
  int slot = 0;
  std::int64_t address = 0;
  std::int64_t bytes = 0;

  [[nodiscard]] std::int64_t end() const { return address + bytes; }
};

/// What `phase` keeps in L1 or L2, by ascending address.
[[nodiscard]] std::vector<Region> memory_map(const Plan& plan, const Phase& phase, Level level);

/// What a phase's transfers carry to and from DDR, re-reads included.
struct DdrTraffic {
  std::int64_t bytes = 0;
  /// The part of that which is scratch.
  std::int64_t scratch_bytes = 0;
};

[[nodiscard]] DdrTraffic ddr_traffic(const Plan& plan, const Phase& phase);

/// "0x2000" in L1, "MT1+0x2000" in L2.
[[nodiscard]] std::string address_text(Level level, std::int64_t address);

}  // namespace opsmith::aie
