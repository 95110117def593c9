#pragma once
#include "oplib/equal.h"
#include "oplib/shift.h"
#include "oplib/storage.h"
#include "oplib/whole.h"

namespace oplib {

namespace detail {

template <typename T>
OPLIB_INLINE auto to_float(const Integers<T>& x) {
  if constexpr (sizeof(T) == 8) {
    // The halves of a small negative number would cancel.
    const Integers<uint64> size = wrapped<uint64>(oplib::abs(x));
    const Wide high(aie::to_float(size.high));
    constexpr int16 kTimes2To32 = 32 << kExponentShift;
    const Bits upper = aie::select(aie::add(upper_half(high), kTimes2To32), int16{0}, aie::eq(size.high, 0U));
    const Wide sum = aie::add(with_upper_half(high, upper), Wide(aie::to_float(size.low)));
    return oplib::where(oplib::less(x, integer<T>(0)), aie::neg(sum), sum);
  } else if constexpr (sizeof(T) == 4) {
    return Wide(aie::to_float(x.lanes));
  } else {
    // The lower half of the float 2^23 counts ones, from 0 up.
    constexpr int16 kOffset = std::is_signed_v<T> ? kSignBit : 0;
    const Bits count = aie::bit_xor(kOffset, wrapped<int16>(x).lanes);
    const Wide result =
        aie::sub(from_halves(upper_half(exact(0x1p23F)), count), broadcast_wide(0x1p23F - kOffset));
    if constexpr (sizeof(T) == 1) {
      return narrow(result);
    } else {
      return result;
    }
  }
}

OPLIB_INLINE Narrow to_float(const Truths& x) {
  return aie::select(exact(0.0F), exact(1.0F), x);
}

template <typename X>
OPLIB_INLINE auto to_float(const X& x) {
  return value(x);
}

template <typename T, typename From>
OPLIB_INLINE Integers<T> to_integers(const Integers<From>& x) {
  return wrapped<T>(x);
}

template <typename T>
OPLIB_INLINE Integers<T> to_integers(const Truths& x) {
  return oplib::where(x, integer<T>(1), integer<T>(0));
}

template <typename T, typename X>
OPLIB_INLINE Integers<T> to_integers(const X& operand) {
  const Wide x = widen(operand);
  if constexpr (sizeof(T) < 4 || std::is_same_v<T, int32>) {
    return wrapped<T>(Integers<int32>{aie::to_fixed<int32>(whole<Towards::kZero>(x))});
  } else {
    // The mantissa is put at the top, from where the exponent shifts it down.
    using Unsigned = std::make_unsigned_t<T>;
    const auto bits = aie::upshift(x.to_vector<float>().cast_to<uint32>(), 8);
    const auto mantissa = wrapped<Unsigned>(Integers<uint32>{aie::bit_or(0x80000000U, bits)});
    const Bits upper = upper_half(x);
    const Integers<int16> count{aie::sub(int16{kBitsOf<T> - 1}, exponent_of(upper))};
    const auto size = wrapped<T>(
        shifted<Direction::kDown>(shifted_up<kBitsOf<T> - 32>(mantissa), wrapped<Unsigned>(count)));
    return oplib::where(aie::lt(upper, int16{0}), oplib::neg(size), size);
  }
}

template <typename T>
OPLIB_INLINE Truths to_truths(const Integers<T>& x) {
  return ~oplib::equal(x, integer<T>(0));
}

OPLIB_INLINE Truths to_truths(const Truths& x) {
  return x;
}

template <typename X>
OPLIB_INLINE Truths to_truths(const X& x) {
  return ~oplib::equal(x, exact(0.0F));
}

}  // namespace detail

/// ONNX's Cast to the stored type T. To `float` it gives Narrow or Wide, whichever holds the value. A float
/// loses its fraction on the way to an integer, and gives any value if it is out of that type's range.
template <typename T, typename X>
OPLIB_INLINE auto cast(const X& x) {
  if constexpr (std::is_same_v<T, bool>) {
    return detail::to_truths(x);
  } else if constexpr (std::is_integral_v<T>) {
    return detail::to_integers<T>(x);
  } else if constexpr (std::is_same_v<T, float>) {
    return detail::to_float(x);
  } else if constexpr (std::is_same_v<T, bfloat16>) {
    return narrow(detail::to_float(x));
  } else {
    return Wide(widen(detail::to_float(x)).template to_vector<T>());
  }
}

}  // namespace oplib
