#pragma once

namespace c10_npu {

struct NPUStream {
  void* stream(bool /*empty_queue*/) const { return nullptr; }
};

inline NPUStream getCurrentNPUStream() {
  return {};
}

}  // namespace c10_npu
