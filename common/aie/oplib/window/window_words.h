#pragma once
#include "oplib/storage.h"
#include "oplib/transposition.h"

// The window family works on words, whatever is stored: a float as fp32, an integer as its low or high half.
namespace oplib::detail {

/// One register, and one row of a square that can be transposed.
using Words = aie::vector<int32, kSquare>;
using WordSums = aie::accum<accfloat, kSquare>;

OPLIB_INLINE Words words_of(const WordSums& x) {
  return x.to_vector<float>().cast_to<int32>();
}
OPLIB_INLINE WordSums floats_of(const Words& x) {
  return WordSums(x.cast_to<float>());
}
OPLIB_INLINE Words every_word(int32 word) {
  return aie::broadcast<int32, kSquare>(word);
}

template <typename T>
inline constexpr bool kIsFloatType = !std::is_integral_v<T>;

/// `half` says which word of a 64-bit integer is meant.
template <typename T>
OPLIB_INLINE Words load_words(const T* from, unsigned half = 0) {
  if constexpr (kIsFloatType<T>) {
    return words_of(WordSums(aie::load_v<kSquare>(from)));
  } else if constexpr (std::is_same_v<T, bool>) {
    return load_words(reinterpret_cast<const uint8*>(from));
  } else if constexpr (sizeof(T) == 1) {
    return aie::load_v<kSquare>(from).unpack().unpack().template cast_to<int32>();
  } else if constexpr (sizeof(T) == 2) {
    return aie::load_v<kSquare>(from).unpack().template cast_to<int32>();
  } else if constexpr (sizeof(T) == 4) {
    return aie::load_v<kSquare>(from).template cast_to<int32>();
  } else {
    const auto pairs = aie::load_v<2 * kSquare>(reinterpret_cast<const int32*>(from));
    return half == 0 ? aie::filter_even(pairs) : aie::filter_odd(pairs);
  }
}

/// The low half of a 64-bit integer must be stored before its high half.
template <typename T>
OPLIB_INLINE void store_words(T* to, const Words& x, unsigned half = 0) {
  if constexpr (kIsFloatType<T>) {
    aie::store_v(to, floats_of(x).to_vector<T>());
  } else if constexpr (sizeof(T) == 1) {
    aie::store_v(reinterpret_cast<int8*>(to), aie::filter_even(aie::filter_even(x.cast_to<int8>())));
  } else if constexpr (sizeof(T) == 2) {
    aie::store_v(to, aie::filter_even(x.cast_to<T>()));
  } else if constexpr (sizeof(T) == 4) {
    aie::store_v(to, x.cast_to<T>());
  } else {
    const auto pairs = aie::interleave_zip(half == 0 ? x : load_words(to), x, 1);
    aie::store_v(reinterpret_cast<int32*>(to), aie::concat(pairs.first, pairs.second));
  }
}

/// Stores `function` of kSquare values. It takes twice as many, so it gets each twice.
template <typename To, typename From, typename Function>
OPLIB_INLINE void apply_to_half_vector(To* to, const From* from, Function function) {
  alignas(64) From arguments[kLanes];
  alignas(64) To results[kLanes];
  const auto copy = []<typename T>(T* target, const T* source) OPLIB_LAMBDA {
    constexpr unsigned kBytes = kSquare * sizeof(T);
    aie::store_v(reinterpret_cast<int8*>(target), aie::load_v<kBytes>(reinterpret_cast<const int8*>(source)));
  };
  copy(arguments, from);
  copy(arguments + kSquare, from);
  store(results, function(load(arguments)));
  copy(to, results);
}

}  // namespace oplib::detail
