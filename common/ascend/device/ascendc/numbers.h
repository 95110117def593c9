#pragma once
#include <cstddef>
#include <cstdint>
#include <type_traits>

namespace ascend_model {
[[noreturn, gnu::visibility("default")]] void reject_bfloat16_cast();
}

struct half {
  half() = default;
  template <typename T, typename = std::enable_if_t<std::is_arithmetic_v<T>>>
  constexpr half(T number) : value(static_cast<_Float16>(number)) {}
  constexpr operator float() const { return value; }
  half& operator+=(float other) { return *this = *this + other; }
  half& operator-=(float other) { return *this = *this - other; }
  half& operator*=(float other) { return *this = *this * other; }
  half& operator/=(float other) { return *this = *this / other; }

  _Float16 value;
};

/// For storage only: it never turns into a number unasked, so arithmetic on it does not compile.
struct bfloat16_t {
  bfloat16_t() = default;
  template <typename T, typename = std::enable_if_t<std::is_arithmetic_v<T>>>
  constexpr bfloat16_t(T number) : bits(nearest(static_cast<float>(number))) {}
  constexpr explicit operator float() const {
#ifdef ASCEND_MODEL_ENTRY
    // The build defines this for kernels. `review` cannot see the casts of a template parameter.
    if (!__builtin_is_constant_evaluated()) ascend_model::reject_bfloat16_cast();
#endif
    return widened();
  }
  [[nodiscard]] constexpr float widened() const { return __builtin_bit_cast(float, uint32_t{bits} << 16); }

  uint16_t bits;

 private:
  static constexpr uint16_t nearest(float number) {
    const auto wide = __builtin_bit_cast(uint32_t, number);
    return (__builtin_isnan(number) ? wide | 0x400000 : wide + 0x7FFF + ((wide >> 16) & 1)) >> 16;
  }
};

using float32_t = float;
using float16_t = half;

namespace AscendC {

inline float ToFloat(bfloat16_t value) {
  return value.widened();
}
inline bfloat16_t ToBfloat16(float value) {
  return value;
}

template <typename A, typename B>
using IsSameType = std::is_same<A, B>;

namespace Std {
using std::conditional;
using std::conditional_t;
using std::enable_if;
using std::enable_if_t;
using std::is_same;
using std::is_same_v;
}  // namespace Std

inline constexpr uint32_t TOTAL_UB_SIZE = 192 * 1024;
inline constexpr uint64_t MASK_PLACEHOLDER = 0;
inline constexpr int32_t ONE_BLK_SIZE = 32;
inline constexpr int32_t ONE_REPEAT_BYTE_SIZE = 256;
inline constexpr int32_t MAX_REPEAT_TIMES = 255;
inline constexpr int32_t DEFAULT_BLK_STRIDE = 1;
inline constexpr int32_t DEFAULT_REPEAT_STRIDE = 8;

}  // namespace AscendC

namespace ascend_model {

enum class Type {
  Half,
  Float,
  Bf16,
  Int8,
  UInt8,
  Int16,
  UInt16,
  Int32,
  UInt32,
  Int64,
  UInt64,
  Double,
  Other
};

template <typename T>
inline constexpr Type kType = Type::Other;
template <>
inline constexpr Type kType<half> = Type::Half;
template <>
inline constexpr Type kType<float> = Type::Float;
template <>
inline constexpr Type kType<bfloat16_t> = Type::Bf16;
template <>
inline constexpr Type kType<int8_t> = Type::Int8;
template <>
inline constexpr Type kType<uint8_t> = Type::UInt8;
template <>
inline constexpr Type kType<bool> = Type::UInt8;
template <>
inline constexpr Type kType<int16_t> = Type::Int16;
template <>
inline constexpr Type kType<uint16_t> = Type::UInt16;
template <>
inline constexpr Type kType<int32_t> = Type::Int32;
template <>
inline constexpr Type kType<uint32_t> = Type::UInt32;
template <>
inline constexpr Type kType<int64_t> = Type::Int64;
template <>
inline constexpr Type kType<uint64_t> = Type::UInt64;
template <>
inline constexpr Type kType<double> = Type::Double;

}  // namespace ascend_model
