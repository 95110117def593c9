#pragma once
#include "oplib/window.h"

// The greatest of the taps, found among integers: how the device orders NaN is undocumented.
namespace oplib::detail {

inline constexpr int32 kFloatMagnitude = 0x7FFFFFFF;
inline constexpr int32 kFloatInfinity = 0x7F800000;

/// Floats as integers in the same order, with both zeros equal and every NaN above `infinity`.
OPLIB_INLINE Words ranked(const Words& bits, int32 infinity = kFloatInfinity) {
  const Words size = aie::bit_and(kFloatMagnitude, bits);
  return aie::select(size, aie::neg(size), aie::lt(bits, 0) & aie::le(size, infinity));
}

OPLIB_INLINE Words unranked(const Words& ranks) {
  return aie::bit_or(aie::abs(ranks), aie::bit_and(~kFloatMagnitude, ranks));
}

/// NaN if any tap is.
struct TapMax : Combination {
  static constexpr bool kCopies = false;

  template <typename T>
  OPLIB_INLINE static Words encoded(const Words& value) {
    return kIsFloatType<T> ? ranked(value) : value;
  }
  template <typename T>
  OPLIB_INLINE static Words decoded(const Words& best) {
    if constexpr (kIsFloatType<T>) {
      return unranked(best);
    } else {
      return aie::max(best, int32{std::numeric_limits<T>::lowest()});
    }
  }

  OPLIB_INLINE static Words empty() { return every_word(-kFloatInfinity); }

  template <bool Exact>
  OPLIB_INLINE Words add(const Words& best, const Words& x, int /*output*/) const {
    return aie::max(best, x);
  }
};

}  // namespace oplib::detail
