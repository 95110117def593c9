#pragma once
#include "model.h"

// What the device's compiler and library offer to scalar code.

// NOLINTBEGIN(bugprone-macro-parentheses): a message may follow the condition
#define ASSERT(condition, ...) \
  ((condition) ? void() : ::ascend_model::fail_assertion(#condition, {__FILE__, __LINE__}))
// NOLINTEND(bugprone-macro-parentheses)
#define ascendc_assert ASSERT
#define likely(condition) __builtin_expect(!!(condition), 1)
#define unlikely(condition) __builtin_expect(!!(condition), 0)

// No templates, since many kernels define templates of these names.
#define ASCEND_SCALAR_EXTREMES(T) \
  constexpr T min(T a, T b) {     \
    return b < a ? b : a;         \
  }                               \
  constexpr T max(T a, T b) {     \
    return a < b ? b : a;         \
  }
ASCEND_SCALAR_EXTREMES(int32_t)
ASCEND_SCALAR_EXTREMES(uint32_t)
ASCEND_SCALAR_EXTREMES(int64_t)
ASCEND_SCALAR_EXTREMES(uint64_t)
ASCEND_SCALAR_EXTREMES(float)

/// A template, so that it may stand beside the C library's.
template <typename T, typename = std::enable_if_t<std::is_same_v<T, float>>>
T sqrt(T value) {
  return __builtin_sqrtf(value);
}

namespace AscendC {

namespace Std {
template <typename T, typename U>
constexpr T min(T a, U b) {
  return b < a ? b : a;
}
template <typename T, typename U>
constexpr T max(T a, U b) {
  return a < b ? b : a;
}
}  // namespace Std

constexpr uint32_t DivCeil(uint32_t value, uint32_t unit) {
  return (value + unit - 1) / unit;
}
constexpr uint32_t AlignUp(uint32_t value, uint32_t unit) {
  return DivCeil(value, unit) * unit;
}
constexpr int32_t CeilDivision(int32_t value, int32_t unit) {
  return unit == 0 ? 0 : (value + unit - 1) / unit;
}
constexpr uint32_t Ceil(uint32_t value, uint32_t unit) {
  return DivCeil(value, unit);
}
constexpr int16_t GetDataBlockSizeInBytes() {
  return ONE_BLK_SIZE;
}

}  // namespace AscendC
