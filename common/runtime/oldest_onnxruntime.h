#pragma once
#include <cstdint>

namespace opsmith::runtime {

/// The oldest ONNX Runtime that libopsmith_ops.so runs in is 1.<this>: the first that lends its threads to a
/// custom operator. The manifest states it, and the tests take it from there.
inline constexpr std::uint32_t kOldestApi = 17;

}  // namespace opsmith::runtime
