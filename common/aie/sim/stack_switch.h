#pragma once
#include <cstddef>

#include "aie/sim/mapping.h"

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/common_interface_defs.h>
#elif defined(__SANITIZE_THREAD__)
#include <sanitizer/tsan_interface.h>
#endif

namespace opsmith::aie {

/// Tells a sanitizer of the switches between a fiber's stack and its caller's, which it cannot follow by
/// itself. Each switch is announced just before it, and confirmed just after. Empty in an ordinary build.
#ifdef __SANITIZE_ADDRESS__
class StackSwitch {
 public:
  void restart() { fiber_frames_ = nullptr; }
  void entering(const Mapping& stack) {
    __sanitizer_start_switch_fiber(&caller_frames_, stack.begin(), stack.size());
  }
  void entered() { __sanitizer_finish_switch_fiber(fiber_frames_, &caller_stack_, &caller_bytes_); }
  void leaving(bool for_good) {
    __sanitizer_start_switch_fiber(for_good ? nullptr : &fiber_frames_, caller_stack_, caller_bytes_);
  }
  void left() { __sanitizer_finish_switch_fiber(caller_frames_, nullptr, nullptr); }

 private:
  void* fiber_frames_ = nullptr;
  void* caller_frames_ = nullptr;
  const void* caller_stack_ = nullptr;
  std::size_t caller_bytes_ = 0;
};
#elif defined(__SANITIZE_THREAD__)
class StackSwitch {
 public:
  StackSwitch() = default;
  StackSwitch(const StackSwitch&) = delete;
  ~StackSwitch() { __tsan_destroy_fiber(fiber_); }

  void restart() {
    __tsan_destroy_fiber(fiber_);
    fiber_ = __tsan_create_fiber(0);
  }
  // Inlined, or the sanitizer would see a function return on another stack than it was called on.
  [[gnu::always_inline]] void entering(const Mapping& /*stack*/) {
    caller_ = __tsan_get_current_fiber();
    __tsan_switch_to_fiber(fiber_, 0);
  }
  void entered() {}
  [[gnu::always_inline]] void leaving(bool /*for_good*/) { __tsan_switch_to_fiber(caller_, 0); }
  void left() {}

 private:
  void* fiber_ = __tsan_create_fiber(0);
  void* caller_ = nullptr;
};
#else
struct StackSwitch {
  void restart() {}
  void entering(const Mapping& /*stack*/) {}
  void entered() {}
  void leaving(bool /*for_good*/) {}
  void left() {}
};
#endif

}  // namespace opsmith::aie
