#pragma once
#include <map>
#include <vector>

#include "aie/plan/plan.h"
#include "aie/sim/stream.h"
#include "base/diagnostic.h"

namespace opsmith::aie {

/// The L2 buffers of one phase. Each has storage of its own whatever its address, because operators that
/// the vendor publishes overlap theirs; the plan's rules warn of that.
class L2Memory {
 public:
  /// Lays the buffers out in `memory`, filled with `poison`.
  L2Memory(const Plan& plan, const Phase& phase, std::vector<std::byte>& memory, std::uint8_t poison);

  [[nodiscard]] std::vector<BufferId> buffers() const;
  [[nodiscard]] const Storage& storage(BufferId buffer) const { return storage_.at(buffer); }

  /// A watch for each buffer of which some element has two writers.
  [[nodiscard]] std::map<BufferId, ConflictWatch>& watches() { return watches_; }

 private:
  std::map<BufferId, Storage> storage_;
  std::map<BufferId, ConflictWatch> watches_;
};

/// The warning that two writers left different values in `element` of `buffer`.
[[nodiscard]] Diagnostic conflict_diagnostic(const Buffer& buffer, std::int64_t element);

}  // namespace opsmith::aie
