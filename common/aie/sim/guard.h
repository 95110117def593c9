#pragma once
#include <csignal>
#include <ctime>
#include <vector>

#include "aie/sim/options.h"

namespace opsmith::aie {

inline constexpr int kTimeLimitSignal = SIGVTALRM;

/// While it lives, a kernel on this thread that crashes or stays in one call too long ends its core with a
/// diagnostic, and what kernels print goes to standard error under their core's name.
/// Does nothing unless `options.guarded`.
class Guard {
 public:
  explicit Guard(const SimOptions& options);
  Guard(const Guard&) = delete;
  Guard& operator=(const Guard&) = delete;
  ~Guard();

 private:
  /// The handlers' own stack, since the fault may be that the kernel's is full.
  std::vector<std::byte> signal_stack_;
  std::optional<timer_t> timer_;
};

}  // namespace opsmith::aie
