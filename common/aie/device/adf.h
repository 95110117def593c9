#pragma once
#include <type_traits>

#include "opsmith/core.h"
#include "opsmith/scalars.h"

// The buffers that a kernel takes as arguments.
namespace adf {

/// The core holds the buffer for exactly one call.
struct bpc_sync_0d {};
/// The kernel calls acquire() and release(), and may hold the buffer over many calls.
struct bpc_async_0d {};

}  // namespace adf

namespace opsmith::device {

template <typename T, typename Config, bool IsOutput>
class Port {
 public:
  using value_type = T;
  static constexpr bool kIsAsync = std::is_same_v<Config, adf::bpc_async_0d>;
  static constexpr bool kIsOutput = IsOutput;
  static_assert(kIsAsync || std::is_same_v<Config, adf::bpc_sync_0d>,
                "a buffer's configuration must be adf::bpc_sync_0d or adf::bpc_async_0d");
  static_assert(kIsAie2ps || !std::is_same_v<T, float16>, "aie2p has no float16; use bfloat16, or aie2ps");

  explicit Port(int index) : index_(index) {}

  /// Mutable for inputs too: each core has its own copy.
  [[nodiscard]] T* data() const {
    void* held = current_core->held[index_];
    if (held == nullptr) [[unlikely]] {
      current_core->not_held(current_core, index_);
      __builtin_trap();
    }
    return static_cast<T*>(held);
  }

  void acquire() {
    static_assert(kIsAsync, "acquire() is only for a buffer declared with adf::bpc_async_0d");
    current_core->acquire(current_core, index_);
  }

  void release() {
    static_assert(kIsAsync, "release() is only for a buffer declared with adf::bpc_async_0d");
    current_core->release(current_core, index_);
  }

 private:
  int index_;
};

}  // namespace opsmith::device

namespace adf {

template <typename T, typename Config>
struct input_buffer_conf : opsmith::device::Port<T, Config, false> {
  using opsmith::device::Port<T, Config, false>::Port;
};

template <typename T, typename Config>
struct output_buffer_conf : opsmith::device::Port<T, Config, true> {
  using opsmith::device::Port<T, Config, true>::Port;
};

}  // namespace adf
