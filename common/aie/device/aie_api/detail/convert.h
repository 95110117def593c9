#pragma once
#include <cstdint>

#include "aie_api/detail/accum.h"

// Conversions between floats and fixed point, where `shift` is the number of fractional bits.
namespace aie {

namespace detail {

/// Whole `values` as integers of type T, saturated. NaN gives 0.
template <typename T, unsigned N>
OPSMITH_INLINE vector<T, N> saturated_integers(const Lanes<float, N>& values) {
  using Floats = Lanes<float, N>;
  using Word = Integer<32, kIsSigned<T>>;
  constexpr unsigned kValueBits = kBits<T> - (kIsSigned<T> ? 1 : 0);
  constexpr float kLimit = power_of_two(kValueBits);
  const Floats raised = larger(values, Floats::all(kIsSigned<T> ? -kLimit : 0));
  const auto words = choose(raised < kLimit, raised, Floats::all(0)).template to<Word>();
  return from_values<T>(
      choose(raised >= kLimit, Lanes<Word, N>::all((std::uint64_t{1} << kValueBits) - 1), words));
}

/// Adding 2^23 leaves no bit for a fraction, and from there on every float is whole.
template <unsigned N>
OPSMITH_INLINE Lanes<float, N> nearest_whole(const Lanes<float, N>& values) {
  using Floats = Lanes<float, N>;
  const Floats offset = choose(values < 0, Floats::all(-0x1p23F), Floats::all(0x1p23F));
  return choose(larger(values, -values) < 0x1p23F, values + offset - offset, values);
}

template <unsigned N>
OPSMITH_INLINE Lanes<float, N> whole_below(const Lanes<float, N>& values) {
  const Lanes<float, N> nearest = nearest_whole(values);
  return choose(nearest > values, nearest - 1, nearest);
}

}  // namespace detail

/// Ties go to even, and the result saturates.
template <typename R = int32, typename T, unsigned N>
OPSMITH_INLINE vector<R, N> to_fixed(const vector<T, N>& v, int shift = 0) {
  OPSMITH_COST({detail::Op::kVector, 4 * detail::words(32 * N)},
               {detail::Op::kMove, 4 * detail::words(32 * N)});
  static_assert(detail::kIsOneOf<T, float, bfloat16> && detail::kIsInteger<R>,
                "to_fixed converts float or bfloat16 to an integer type");
  return detail::saturated_integers<R>(
      detail::nearest_whole(detail::values(v) * detail::power_of_two(shift)));
}

template <typename R = int32, unsigned N>
OPSMITH_INLINE vector<R, N> to_fixed(const accum<accfloat, N>& a, int shift = 0) {
  return aie::to_fixed<R>(a.template to_vector<float>(), shift);
}

/// An int16 result is the low half of the int32 one.
template <typename R = int32, typename T, unsigned N>
OPSMITH_INLINE vector<R, N> to_fixed_floor(const vector<T, N>& v, int shift = 0) {
  OPSMITH_COST({detail::Op::kVector, 4 * detail::words(32 * N)},
               {detail::Op::kMove, 4 * detail::words(32 * N)});
  static_assert(std::is_same_v<T, bfloat16> && detail::kIsOneOf<R, int16, int32>,
                "to_fixed_floor converts bfloat16 to int16 or int32");
  const auto whole = detail::whole_below(detail::values(v) * detail::power_of_two(shift));
  return detail::from_values<R>(detail::saturated_integers<int32>(whole).host_lanes);
}

template <typename R = float, typename T, unsigned N>
OPSMITH_INLINE vector<R, N> to_float(const vector<T, N>& v, int shift = 0) {
  OPSMITH_COST({detail::Op::kVector, 4 * detail::words(32 * N)},
               {detail::Op::kMove, 4 * detail::words(32 * N)});
  static_assert(detail::kIsInteger<T> && detail::kIsOneOf<R, float, bfloat16>,
                "to_float converts integers to float or bfloat16; between floats, go through an accfloat");
  const auto words = detail::values(v).template to<detail::Integer<32, !std::is_same_v<T, uint32>>>();
  return detail::from_values<R>(words.template to<float>() * detail::power_of_two(-shift));
}

template <typename R = float, unsigned N>
OPSMITH_INLINE vector<R, N> to_float(const accum<acc32, N>& a, int shift = 0) {
  return aie::to_float<R>(vector<int32, N>(a.host_lanes), shift);
}

template <typename R = int32>
OPSMITH_INLINE R to_fixed(float value, int shift = 0) {
  return aie::to_fixed<R>(broadcast<float, 16>(value), shift).get(0);
}

template <typename R = float>
OPSMITH_INLINE R to_float(int value, int shift = 0) {
  return static_cast<float>(value) * detail::power_of_two(-shift);
}

}  // namespace aie
