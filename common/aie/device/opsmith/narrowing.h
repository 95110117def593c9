#pragma once
#include <cstdint>
#include <type_traits>

#include "opsmith/lanes.h"

// Changes of precision on whole vectors, under the core's rounding and saturation modes.
namespace opsmith::device {

template <unsigned N>
OPSMITH_INLINE SplitFloats<N> widen_bfloats(const Lanes<std::uint16_t, N>& bits) {
  const auto pairs = bits.template as<std::uint32_t>();
  return {(pairs << 16).template as<float>(), (pairs & 0xFFFF0000).template as<float>()};
}

/// BfloatFormat::encode for every lane.
template <unsigned N>
OPSMITH_INLINE Lanes<std::uint16_t, N> round_to_bfloats(const SplitFloats<N>& values) {
  using Pairs = Lanes<std::uint32_t, N / 2>;
  const Pairs even = values.even.template as<std::uint32_t>();
  const Pairs odd = values.odd.template as<std::uint32_t>();
  const auto kept = SplitFloats<N>::merge(even >> 16, odd);
  const auto cut = SplitFloats<N>::merge(even, odd << 16);

  const auto selector = Pairs::all(bfloat_rounding.selector).template as<std::int16_t>();
  const auto complement = Pairs::all(bfloat_rounding.signed_complement).template as<std::int16_t>();
  const auto threshold = complement ^ ((kept & selector) == 0);
  return (kept - ((cut ^ INT16_MIN) > threshold)).template as<std::uint16_t>();
}

/// values / 2^shift, rounded by `mode`. A negative shift multiplies.
template <typename T, unsigned N>
OPSMITH_INLINE Lanes<T, N> shift_and_round(const Lanes<T, N>& values, int shift, aie::rounding_mode mode) {
  if (shift <= 0) return values << -shift;
  if constexpr (sizeof(T) == 4) {
    if (shift > 30) return shift_and_round(values.template to<std::int64_t>(), shift, mode).template to<T>();
  }
  const Rounding rule = Rounding::of_value(mode);
  const T all_cut = (T{1} << shift) - 1;
  const T selector = (rule.by_sign ? T{1} << (8 * sizeof(T) - 1) : 0) | (rule.by_parity ? 1 : 0);
  const Lanes<T, N> kept = values >> shift;
  const auto threshold = (((kept & selector) != 0) & all_cut) ^ rule.threshold(all_cut);
  return kept - ((values & all_cut) > threshold);
}

/// Limits signed `values` to what an integer of Bits bits holds, unless `mode` is to wrap.
template <unsigned Bits, bool Signed, typename T, unsigned N>
OPSMITH_INLINE Lanes<T, N> saturate(const Lanes<T, N>& values, aie::saturation_mode mode) {
  if (mode == aie::saturation_mode::none) return values;
  constexpr unsigned kValueBits = Signed ? Bits - 1 : Bits;
  constexpr T kHighest = (std::uint64_t{1} << (kValueBits < 8 * sizeof(T) ? kValueBits : kValueBits - 1)) - 1;
  const T lowest = !Signed ? 0 : mode == aie::saturation_mode::symmetric ? -kHighest : -kHighest - 1;
  return smaller(larger(values, Lanes<T, N>::all(lowest)), Lanes<T, N>::all(kHighest));
}

/// The device has no fp32 multiplier. It sums products of bfloat16 pieces, and pieces of an infinite factor
/// or of an overflowing product cancel to NaN.
template <unsigned N>
OPSMITH_INLINE Lanes<float, N> emulated_product(const Lanes<float, N>& a, const Lanes<float, N>& b) {
  const Lanes<float, N> product = a * b;
  const auto bits = product.template as<std::int32_t>();
  return (bits | ((bits & 0x7FFFFFFF) > 0x7F7FFFFF)).template as<float>();
}

}  // namespace opsmith::device
