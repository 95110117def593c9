#pragma once
#include "oplib/integers.h"

// Tensors in a core's memory. The stored types are bfloat16, float, float16 (on aie2ps), bool as one byte,
// and the integers of 8 to 64 bits. An address must be a multiple of 64, or of 32 for a type of one byte.
namespace oplib {

OPLIB_INLINE Narrow load(const bfloat16* from) {
  return aie::load_v<kLanes>(from);
}
template <typename X>
OPLIB_INLINE void store(bfloat16* to, const X& x) {
  aie::store_v(to, narrow(x));
}

OPLIB_INLINE Wide load(const float* from) {
  return load_wide(from);
}
template <typename X>
OPLIB_INLINE void store(float* to, const X& x) {
  store_wide(to, widen(x));
}

#if __AIE_ARCH__ == 22
OPLIB_INLINE Wide load(const float16* from) {
  return Wide(aie::load_v<kLanes>(from));
}
template <typename X>
OPLIB_INLINE void store(float16* to, const X& x) {
  aie::store_v(to, widen(x).template to_vector<float16>());
}
#endif

OPLIB_INLINE Truths load(const bool* from) {
  return aie::neq(aie::load_v<kLanes>(reinterpret_cast<const int8*>(from)), int8{0});
}
OPLIB_INLINE void store(bool* to, const Truths& x) {
  aie::store_v(reinterpret_cast<int8*>(to), aie::select(int8{0}, int8{1}, x));
}

template <typename T>
  requires std::is_integral_v<T>
OPLIB_INLINE Integers<T> load(const T* from) {
  if constexpr (sizeof(T) == 8) {
    const auto* words = reinterpret_cast<const uint32*>(from);
    const auto halves =
        aie::interleave_unzip(aie::load_v<kLanes>(words), aie::load_v<kLanes>(words + kLanes), 1);
    return {halves.first, halves.second.template cast_to<typename Integers<T>::High>()};
  } else {
    return {aie::load_v<kLanes>(from)};
  }
}
template <typename T>
  requires std::is_integral_v<T>
OPLIB_INLINE void store(T* to, const Integers<T>& x) {
  if constexpr (sizeof(T) == 8) {
    auto* words = reinterpret_cast<uint32*>(to);
    const auto pairs = aie::interleave_zip(x.low, x.high.template cast_to<uint32>(), 1);
    aie::store_v(words, pairs.first);
    aie::store_v(words + kLanes, pairs.second);
  } else {
    aie::store_v(to, x.lanes);
  }
}

/// What kLanes stored values of the type T load as: Narrow, Wide, Truths or Integers<T>.
template <typename T>
using Lanes = decltype(oplib::load(static_cast<const T*>(nullptr)));

namespace detail {

/// The unsigned integer that holds the bits of a T.
template <typename T>
using BitsOf = std::conditional_t<
    sizeof(T) == 1, uint8,
    std::conditional_t<sizeof(T) == 2, uint16, std::conditional_t<sizeof(T) == 4, uint32, uint64>>>;

/// The type in memory that holds a vector exactly.
template <typename Value>
struct ElementOf {
  using Type = std::conditional_t<std::is_same_v<Value, Narrow>, bfloat16,
                                  std::conditional_t<std::is_same_v<Value, Truths>, bool, float>>;
};
template <typename T>
struct ElementOf<Integers<T>> {
  using Type = T;
};

}  // namespace detail
}  // namespace oplib
