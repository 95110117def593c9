#pragma once
#include <cstdint>
#include <type_traits>

#include "opsmith/lanes.h"
#include "opsmith/scalars.h"

// What the API knows about element types and accumulator tags.
namespace aie::detail {

using namespace opsmith::device;

template <typename T, typename... Choices>
inline constexpr bool kIsOneOf = (std::is_same_v<T, Choices> || ...);

template <typename T>
inline constexpr bool kIsNibble = kIsOneOf<T, int4, uint4>;
template <typename T>
inline constexpr bool kIsInteger = kIsNibble<T> || kIsOneOf<T, int8, uint8, int16, uint16, int32, uint32>;
template <typename T>
inline constexpr bool kNeedsAie2ps = kIsOneOf<T, float16, bfloat8, float8>;
template <typename T>
inline constexpr bool kIsSmallFloat = std::is_same_v<T, bfloat16> || (kIsAie2ps && kNeedsAie2ps<T>);
template <typename T>
inline constexpr bool kIsFloat = kIsSmallFloat<T> || std::is_same_v<T, float>;
template <typename T>
inline constexpr bool kIsSigned = !kIsOneOf<T, uint4, uint8, uint16, uint32>;
template <typename T>
inline constexpr unsigned kBits = kIsNibble<T> ? 4 : 8 * sizeof(T);

/// The host type that holds the bits of T in a vector.
template <typename T>
using Stored = std::conditional_t<std::is_arithmetic_v<T>, T, std::make_unsigned_t<SignedOfSize<sizeof(T)>>>;

template <unsigned Bits, bool Signed>
using Integer = std::conditional_t<
    Bits == 4, std::conditional_t<Signed, int4, uint4>,
    std::conditional_t<Signed, SignedOfSize<Bits / 8>, std::make_unsigned_t<SignedOfSize<Bits / 8>>>>;

template <typename Tag>
inline constexpr bool kIsTag = kIsOneOf<Tag, acc32, acc40, acc48, acc56, acc64, accfloat>;

/// The host type of an accumulator's lanes.
template <typename Tag>
using Sum = std::conditional_t<std::is_same_v<Tag, accfloat>, float,
                               std::conditional_t<std::is_same_v<Tag, acc32>, std::int32_t, std::int64_t>>;

template <typename A, typename B>
consteval bool can_multiply() {
  if (kIsInteger<A> && kIsInteger<B>) return kBits<A> <= 2 * kBits<B> && kBits<B> <= 2 * kBits<A>;
  if (kIsFloat<A> && kIsFloat<B>) return std::is_same_v<A, B> || (kBits<A> == 16 && kBits<B> == 16);
  return false;
}

/// Tag, or for accauto the narrowest accumulator for products of A and B.
template <typename Tag, typename A, typename B = A>
using ProductTag = std::conditional_t<
    !std::is_same_v<Tag, accauto>, Tag,
    std::conditional_t<kIsFloat<A>, accfloat,
                       std::conditional_t<kBits<A> == 32 || kBits<B> == 32, acc64, acc32>>>;

template <typename Tag, typename A, typename B>
consteval void check_product() {
  static_assert(
      can_multiply<A, B>(),
      "the device cannot multiply these types: integers may differ by one step of width, and floats must "
      "match (on aie2ps float16 and bfloat16 may mix). Convert one factor, for a scalar with bfloat16(x)");
  static_assert(kIsFloat<A> == std::is_same_v<Tag, accfloat> &&
                    sizeof(Sum<Tag>) >= sizeof(Sum<ProductTag<accauto, A, B>>),
                "this accumulator cannot hold the product: floats need accfloat, and 32-bit integers acc64");
}

constexpr bool is_power_of_two(unsigned value) {
  return value != 0 && (value & (value - 1)) == 0;
}

}  // namespace aie::detail

namespace aie {

/// The lanes that fill one register.
template <typename T>
inline constexpr unsigned native_vector_length_v =
    detail::kIsTag<T> ? 256 / sizeof(detail::Sum<T>) : 512 / detail::kBits<T>;

inline constexpr unsigned vector_decl_align = 64;

struct arch {
  enum ArchVersion : unsigned { AIE = 10, AIE_ML = 20, XDNA2 = 21, AIE_MLv2 = 22 };
  enum ArchGeneration : unsigned { Gen1 = 1, Gen2 = 2 };

  static constexpr auto version = static_cast<ArchVersion>(__AIE_ARCH__);
  static constexpr ArchGeneration generation = Gen2;

  /// Whether any of the versions or generations is this one.
  template <typename... Choices>
  static constexpr bool is(Choices... choices) {
    return ((unsigned{choices} == version || unsigned{choices} == generation) || ...);
  }
};

}  // namespace aie
