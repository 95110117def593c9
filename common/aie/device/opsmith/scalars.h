#pragma once
#include <stdint.h>

#include <concepts>
#include <cstdint>
#include <limits>
#include <type_traits>

#include "opsmith/float_formats.h"

// The scalar types that the device compilers have built in.
namespace opsmith::device {

/// Behaves as a built-in float type of lower rank than float. At run time it rounds by the core's mode, as
/// the device's narrowing instruction does; in a constant expression, and from a double, to nearest even.
template <typename FloatFormat>
struct SmallFloat {
  using Format = FloatFormat;
  typename Format::Bits bits;

  SmallFloat() = default;
  template <typename Number>
    requires std::is_convertible_v<Number, float> && (!std::is_base_of_v<SmallFloat, Number>)
  OPSMITH_INLINE constexpr SmallFloat(Number number)
      : bits(std::is_constant_evaluated() || std::is_same_v<Number, double>
                 ? Format::encode_nearest(static_cast<float>(number))
                 : Format::encode_by_mode(static_cast<float>(number))) {
    OPSMITH_COST({Op::kScalarFloat, __builtin_constant_p(number) ? 0U : 1U});
  }

  OPSMITH_INLINE static constexpr SmallFloat from_bits(unsigned pattern) {
    return __builtin_bit_cast(SmallFloat, static_cast<typename Format::Bits>(pattern));
  }

  OPSMITH_INLINE constexpr operator float() const { return Format::decode(bits); }
  OPSMITH_INLINE constexpr SmallFloat operator+() const { return *this; }
  OPSMITH_INLINE constexpr SmallFloat operator-() const {
    return from_bits(bits ^ (1U << (8 * sizeof bits - 1)));
  }

// With its own type or an integer the result is narrow. With float or double the built-in operator applies.
// NOLINTBEGIN(bugprone-macro-parentheses)
#define OPSMITH_SCALAR_OPERATOR(op, kind)                              \
  template <std::derived_from<SmallFloat> A, typename B>               \
    requires std::derived_from<B, SmallFloat> || std::integral<B>      \
  OPSMITH_INLINE friend constexpr SmallFloat operator op(A a, B b) {   \
    OPSMITH_COST({kind, 1});                                           \
    return static_cast<float>(a) op static_cast<float>(SmallFloat(b)); \
  }                                                                    \
  template <std::integral A, std::derived_from<SmallFloat> B>          \
  OPSMITH_INLINE friend constexpr SmallFloat operator op(A a, B b) {   \
    return SmallFloat(a) op b;                                         \
  }                                                                    \
  template <typename B>                                                \
  OPSMITH_INLINE constexpr SmallFloat& operator op## = (B b) {         \
    return *this = *this op b;                                         \
  }
  // NOLINTEND(bugprone-macro-parentheses)
  OPSMITH_SCALAR_OPERATOR(+, Op::kScalarFloat)
  OPSMITH_SCALAR_OPERATOR(-, Op::kScalarFloat)
  OPSMITH_SCALAR_OPERATOR(*, Op::kSoftFloat)
  OPSMITH_SCALAR_OPERATOR(/, Op::kSoftDivide)
#undef OPSMITH_SCALAR_OPERATOR
};

/// A 4-bit integer. Alone it takes a byte; a vector packs two to a byte, the lower lane in the lower half.
template <typename Byte>
struct Nibble {
  Byte value;

  Nibble() = default;
  constexpr Nibble(int number) : value(static_cast<Byte>(number << 4) >> 4) {}
  constexpr operator int() const { return value; }
};

}  // namespace opsmith::device

using int4 = opsmith::device::Nibble<std::int8_t>;
using uint4 = opsmith::device::Nibble<std::uint8_t>;
using int8 = std::int8_t;
using uint8 = std::uint8_t;
using int16 = std::int16_t;
using uint16 = std::uint16_t;
using int32 = std::int32_t;
using uint32 = std::uint32_t;

// No class can convert both to and from int and still stand opposite one in `flag ? x : 0`. A kernel that
// needs such an expression gets the host compiler's own type, which is slower: each narrowing calls the
// function here.
#ifdef OPSMITH_BUILTIN_BFLOAT16
using bfloat16 = __bf16;

// NOLINTBEGIN(bugprone-reserved-identifier)
extern "C" [[gnu::used]] inline bfloat16 __truncsfbf2(float value) {
  return __builtin_bit_cast(bfloat16, opsmith::device::BfloatFormat::encode_by_mode(value));
}
/// Integers come this way too.
extern "C" [[gnu::used]] inline bfloat16 __truncdfbf2(double value) {
  return __truncsfbf2(static_cast<float>(value));
}
// NOLINTEND(bugprone-reserved-identifier)
#else
using bfloat16 = opsmith::device::SmallFloat<opsmith::device::BfloatFormat>;
#endif

namespace opsmith::device {

OPSMITH_INLINE constexpr bfloat16 bfloat_from_bits(unsigned pattern) {
  return __builtin_bit_cast(bfloat16, static_cast<std::uint16_t>(pattern));
}

}  // namespace opsmith::device

#if __AIE_ARCH__ == 22
using float16 = opsmith::device::SmallFloat<opsmith::device::HalfFormat>;
using bfloat8 = opsmith::device::SmallFloat<opsmith::device::E5m2Format>;
using float8 = opsmith::device::SmallFloat<opsmith::device::E4m3Format>;
#else
struct float16 {};
struct bfloat8 {};
struct float8 {};
#endif

// What an accumulator's lanes hold.
struct acc32 {};
struct acc40 {};
struct acc48 {};
struct acc56 {};
struct acc64 {};
struct accfloat {};
struct accauto {};

namespace opsmith::device {

template <typename Float, typename Format>
struct FloatLimits {
 private:
  static constexpr Float from_bits(unsigned pattern) {
    return __builtin_bit_cast(Float, static_cast<typename Format::Bits>(pattern));
  }

 public:
  static constexpr bool is_specialized = true;
  static constexpr bool is_signed = true;
  static constexpr bool is_integer = false;
  static constexpr bool is_exact = false;
  static constexpr bool is_bounded = true;
  static constexpr bool has_infinity = Format::kHasInfinity;
  static constexpr bool has_quiet_NaN = true;
  static constexpr int radix = 2;
  static constexpr int digits = Format::kMantissaBits + 1;
  static constexpr int min_exponent = 3 - (1 << (Format::kExponentBits - 1));
  static constexpr int max_exponent = (1 << (Format::kExponentBits - 1)) + (has_infinity ? 0 : 1);

  static constexpr Float min() { return from_bits(1U << Format::kMantissaBits); }
  static constexpr Float denorm_min() { return from_bits(1); }
  static constexpr Float max() { return from_bits(Format::kLargest); }
  static constexpr Float lowest() { return -max(); }
  static constexpr Float epsilon() { return power_of_two(-Format::kMantissaBits); }
  static constexpr Float infinity() { return from_bits(has_infinity ? Format::kLargest + 1U : 0); }
  static constexpr Float quiet_NaN() { return from_bits((1U << (8 * sizeof(Float) - 1)) - 1); }
};

}  // namespace opsmith::device

// NOLINTBEGIN(bugprone-std-namespace-modification): the types are ours.
template <typename Format>
struct std::numeric_limits<opsmith::device::SmallFloat<Format>>
    : opsmith::device::FloatLimits<opsmith::device::SmallFloat<Format>, Format> {};

#ifdef OPSMITH_BUILTIN_BFLOAT16
template <>
struct std::numeric_limits<bfloat16> : opsmith::device::FloatLimits<bfloat16, opsmith::device::BfloatFormat> {
};
#endif
// NOLINTEND(bugprone-std-namespace-modification)
