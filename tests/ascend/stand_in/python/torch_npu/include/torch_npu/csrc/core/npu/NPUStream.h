#pragma once

namespace c10_npu {

struct NPUStream {
  /// The current device's.
  void* stream(bool empty_queue) const;
};

inline NPUStream getCurrentNPUStream() {
  return {};
}

}  // namespace c10_npu
