#pragma once
#include <bitset>
#include <functional>

#include "ascend/model/core.h"

namespace ascend_model {

/// Consecutive elements of an elementwise call. A source that the call lacks is empty.
struct Run {
  Span dst, a, b;
  int64_t count = 0;
};

/// Issues an elementwise call, checks its operands and calls `compute` on each run. The poison of each
/// element of dst becomes that of its sources, of which dst is one if the call `accumulates`.
void for_each_run(const Local& dst, const Local* a, const Local* b, Extent extent,
                  const std::function<void(const Run&)>& compute, bool accumulates = false);

/// Checks the count of a call that sets the core's mask to it, and leaves the mask as a kernel first finds
/// it.
void take_count(int64_t count);

/// Checks the repeat form's fields, for repeats of `lanes` lanes, and gives the lanes that are on.
[[nodiscard]] std::bitset<128> lanes_of(const Repeats& repeats, int64_t lanes);

/// The offset in bytes of a lane. Strides are in blocks.
[[nodiscard]] constexpr int64_t lane_offset(int64_t repeat, int64_t lane, int64_t width, int64_t block_stride,
                                            int64_t repeat_stride) {
  const int64_t byte = lane * width;
  return (repeat * repeat_stride + byte / kBlockBytes * block_stride) * kBlockBytes + byte % kBlockBytes;
}

/// Allows a source to be exactly dst, and no other overlap.
void require_same_or_apart(const Span& dst, const Span& src);

/// An element of a half or float operand.
[[nodiscard]] inline float float_at(const Span& span, int64_t index, Type type) {
  return type == Type::Half ? static_cast<float>(span.as<half>()[index]) : span.as<float>()[index];
}

/// For elements of 2 or 4 bytes.
[[nodiscard]] inline bool is_poisoned(const Span& span, int64_t index, int64_t width) {
  return width == 2 ? reinterpret_cast<const uint16_t*>(span.poison)[index] != 0
                    : reinterpret_cast<const uint32_t*>(span.poison)[index] != 0;
}

}  // namespace ascend_model
