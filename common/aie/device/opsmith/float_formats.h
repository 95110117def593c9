#pragma once
#include <cstdint>

#include "opsmith/core.h"

// The bits of the floats narrower than fp32.
namespace opsmith::device {

OPSMITH_INLINE constexpr std::uint32_t float_bits(float value) {
  return __builtin_bit_cast(std::uint32_t, value);
}

OPSMITH_INLINE constexpr float float_from_bits(std::uint32_t bits) {
  return __builtin_bit_cast(float, bits);
}

/// 2^exponent, for an exponent from -126 to 127.
OPSMITH_INLINE constexpr float power_of_two(int exponent) {
  return float_from_bits(static_cast<std::uint32_t>(exponent + 127) << 23);
}

/// The upper half of a float.
struct BfloatFormat {
  using Bits = std::uint16_t;
  static constexpr int kExponentBits = 8;
  static constexpr int kMantissaBits = 7;
  static constexpr bool kHasInfinity = true;
  static constexpr Bits kLargest = 0x7F7F;

  OPSMITH_INLINE static constexpr float decode(Bits bits) {
    return float_from_bits(std::uint32_t{bits} << 16);
  }

  OPSMITH_INLINE static constexpr Bits encode(float value, BfloatRounding rule) {
    const std::uint32_t bits = float_bits(value);
    const std::uint32_t kept = bits >> 16;
    const std::uint32_t threshold = (kept & rule.selector) != 0 ? ~rule.threshold : rule.threshold;
    const std::uint32_t rounded = kept + ((bits & 0xFFFF) > (threshold & 0xFFFF) ? 1 : 0);
    return (bits & 0x7FFFFFFF) > 0x7F800000 ? 0x7FC0 : rounded;
  }
  OPSMITH_INLINE static constexpr Bits encode_nearest(float value) {
    return encode(value, BfloatRounding(aie::rounding_mode::conv_even));
  }
  OPSMITH_INLINE static Bits encode_by_mode(float value) { return encode(value, bfloat_rounding); }
};

/// A format with fewer exponent bits than a float. Without infinity, only all ones is NaN.
template <typename Storage, int ExponentBits, bool HasInfinity>
struct ShortFormat {
  using Bits = Storage;
  static constexpr int kExponentBits = ExponentBits;
  static constexpr int kMantissaBits = 8 * sizeof(Bits) - 1 - ExponentBits;
  static constexpr bool kHasInfinity = HasInfinity;
  static constexpr int kBias = (1 << (ExponentBits - 1)) - 1;
  static constexpr unsigned kSign = 1U << (ExponentBits + kMantissaBits);
  static constexpr Bits kLargest = kSign - 1 - (HasInfinity ? 1U << kMantissaBits : 1);

  OPSMITH_INLINE static constexpr float decode(Bits bits) {
    const std::uint32_t magnitude = bits & (kSign - 1);
    std::uint32_t wide = (magnitude << (23 - kMantissaBits)) + ((127U - kBias) << 23);
    if (magnitude < 1U << kMantissaBits) {
      wide = float_bits(static_cast<float>(static_cast<int>(magnitude)) *
                        power_of_two(1 - kBias - kMantissaBits));
    }
    if (magnitude > kLargest) wide = HasInfinity && magnitude == kLargest + 1U ? 0x7F800000 : 0x7FC00000;
    return float_from_bits(wide | ((bits & kSign) != 0 ? 0x80000000 : 0));
  }

  OPSMITH_INLINE static constexpr Bits encode(float value, Rounding rule) {
    const bool negative = float_bits(value) >> 31 != 0;
    const std::uint32_t magnitude = float_bits(value) & 0x7FFFFFFF;
    const unsigned sign = negative ? kSign : 0;
    if (magnitude > 0x7F800000) return static_cast<Bits>(~0U);
    if (magnitude == 0x7F800000) return sign | (kLargest + 1U);
    if (magnitude < 0x00800000) return sign;

    // A subnormal result keeps fewer bits, the leading one among them.
    const int exponent = static_cast<int>(magnitude >> 23) - 127 + kBias;
    const int lost = exponent > 0 ? 0 : 1 - exponent;
    const int cut = 23 - kMantissaBits + lost < 25 ? 23 - kMantissaBits + lost : 25;
    const std::uint32_t aligned = (magnitude & 0x7FFFFF) | static_cast<std::uint32_t>(exponent + lost) << 23;
    const std::uint32_t all_cut = (1U << cut) - 1;
    const bool too_large = aligned >> cut > kLargest;
    const std::uint32_t kept = too_large ? kLargest : aligned >> cut;
    const std::uint32_t rest = too_large ? all_cut : aligned & all_cut;
    const bool complement = (rule.by_sign && negative) || (rule.by_parity && (kept & 1) != 0);
    return sign | (kept + (rest > (rule.threshold(all_cut) ^ (complement ? all_cut : 0)) ? 1 : 0));
  }
  OPSMITH_INLINE static constexpr Bits encode_nearest(float value) {
    return encode(value, Rounding::of_magnitude(aie::rounding_mode::conv_even));
  }
  OPSMITH_INLINE static Bits encode_by_mode(float value) {
    return encode(value, Rounding::of_magnitude(rounding));
  }
};

using HalfFormat = ShortFormat<std::uint16_t, 5, true>;
using E5m2Format = ShortFormat<std::uint8_t, 5, true>;
using E4m3Format = ShortFormat<std::uint8_t, 4, false>;

}  // namespace opsmith::device
