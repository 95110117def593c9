#pragma once
#include <csetjmp>
#include <functional>

#include "aie/sim/mapping.h"
#include "aie/sim/stack_switch.h"

namespace opsmith::aie {

/// A function with its own stack, which can pause and go on later on any thread.
/// Built on the C library's contexts, because a release may depend on no other library.
/// A context only gets a fiber onto its stack. After that it switches by _longjmp, which, unlike swapcontext,
/// makes no system call; so the signal mask and the floating-point modes stay the thread's.
class Fiber {
 public:
  /// Drops whatever the fiber was doing, without unwinding it, and makes `body` its next work.
  void start(std::function<void()> body);
  /// Runs the fiber until it suspends or its body returns.
  void resume();
  /// From inside the fiber, or from a signal handler that interrupted it: returns from resume().
  void suspend();

  [[nodiscard]] const Mapping& stack() const { return stack_; }

 private:
  static void enter(unsigned high, unsigned low);

  /// Far more than a core has, because an unoptimised kernel keeps every vector on its stack.
  Mapping stack_{8 << 20};
  std::function<void()> body_;
  bool has_entered_ = false;
  std::jmp_buf inside_{};
  std::jmp_buf caller_{};
  [[no_unique_address]] StackSwitch switch_;
};

}  // namespace opsmith::aie
