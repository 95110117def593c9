#pragma once
#include <cstdint>
#include <limits>
#include <type_traits>

#include "oplib/value.h"

// The device's own short names end at 32 bits.
using int64 = std::int64_t;
using uint64 = std::uint64_t;

// The values that are no floats. Integers are exact, and wrap as two's complement does.
namespace oplib {

using Truths = aie::mask<kLanes>;

OPLIB_INLINE Truths truth(bool value) {
  return Truths(value);
}

template <typename T>
struct Integers {
  aie::vector<T, kLanes> lanes;
};

/// The device has no lanes of 64 bits.
template <typename T>
  requires(sizeof(T) == 8)
struct Integers<T> {
  using High = std::conditional_t<std::is_signed_v<T>, int32, uint32>;

  aie::vector<uint32, kLanes> low;
  aie::vector<High, kLanes> high;
};

template <typename T>
OPLIB_INLINE Integers<T> integer(std::type_identity_t<T> value) {
  if constexpr (sizeof(T) == 8) {
    using High = typename Integers<T>::High;
    return {aie::broadcast<uint32, kLanes>(static_cast<uint32>(value)),
            aie::broadcast<High, kLanes>(static_cast<High>(value >> 32))};
  } else {
    return {aie::broadcast<T, kLanes>(value)};
  }
}

namespace detail {

template <typename T>
inline constexpr unsigned kBitsOf = 8 * sizeof(T);

/// `operation` of two vectors, applied to each half that the integers have.
template <typename T, typename Operation>
OPLIB_INLINE Integers<T> by_halves(const Integers<T>& a, const Integers<T>& b, Operation operation) {
  if constexpr (sizeof(T) == 8) {
    return {operation(a.low, b.low), operation(a.high, b.high)};
  } else {
    return {operation(a.lanes, b.lanes)};
  }
}

/// The value modulo 2^bits of To.
template <typename To, typename From>
OPLIB_INLINE Integers<To> wrapped(const Integers<From>& x) {
  constexpr bool kSigned = std::is_signed_v<From>;
  if constexpr (sizeof(To) == 8 && sizeof(From) == 8) {
    return {x.low, x.high.template cast_to<typename Integers<To>::High>()};
  } else if constexpr (sizeof(To) == sizeof(From)) {
    return {x.lanes.template cast_to<To>()};
  } else if constexpr (sizeof(From) == 8) {
    return wrapped<To>(Integers<uint32>{x.low});
  } else if constexpr (sizeof(To) < sizeof(From)) {
    using Half = std::conditional_t<sizeof(From) == 4, int16, int8>;
    return wrapped<To>(Integers<Half>{aie::filter_even(x.lanes.template cast_to<Half>())});
  } else if constexpr (sizeof(From) == 4) {
    const auto high = kSigned ? aie::downshift(x.lanes, 31) : aie::zeros<From, kLanes>();
    return {x.lanes.template cast_to<uint32>(), high.template cast_to<typename Integers<To>::High>()};
  } else {
    const auto wider = x.lanes.unpack();
    return wrapped<To>(Integers<typename decltype(wider)::value_type>{wider});
  }
}

/// x 2^Count, for a Count below the width.
template <unsigned Count, typename T>
OPLIB_INLINE Integers<T> shifted_up(const Integers<T>& x) {
  if constexpr (sizeof(T) < 8) {
    return {aie::upshift(x.lanes, Count)};
  } else {
    using High = typename Integers<T>::High;
    if constexpr (Count >= 32) {
      return {aie::zeros<uint32, kLanes>(), aie::upshift(x.low, Count - 32).template cast_to<High>()};
    } else {
      const auto carried = aie::downshift(x.low, 32 - Count).template cast_to<High>();
      return {aie::upshift(x.low, Count), aie::bit_or(aie::upshift(x.high, Count), carried)};
    }
  }
}

/// x / 2^Count rounded down, for a Count below the width.
template <unsigned Count, typename T>
OPLIB_INLINE Integers<T> shifted_down(const Integers<T>& x) {
  if constexpr (sizeof(T) < 8) {
    return {aie::downshift(x.lanes, Count)};
  } else if constexpr (Count >= 32) {
    return wrapped<T>(Integers<typename Integers<T>::High>{aie::downshift(x.high, Count - 32)});
  } else {
    const auto carried = aie::upshift(x.high, 32 - Count).template cast_to<uint32>();
    return {aie::bit_or(aie::downshift(x.low, Count), carried), aie::downshift(x.high, Count)};
  }
}

/// The lanes in which a bit of the lowest 32 is set.
template <unsigned Bit, typename T>
OPLIB_INLINE Truths has_bit(const Integers<T>& x) {
  if constexpr (sizeof(T) == 8) {
    return has_bit<Bit>(Integers<uint32>{x.low});
  } else {
    return aie::neq(aie::bit_and(static_cast<T>(1U << Bit), x.lanes), T{0});
  }
}

}  // namespace detail
}  // namespace oplib
