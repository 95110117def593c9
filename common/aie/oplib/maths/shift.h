#pragma once
#include "oplib/less.h"
#include "oplib/where.h"

// The device shifts all lanes by one count, so a count per lane takes a step for each of its bits.
namespace oplib::detail {

enum class Direction { kUp, kDown };

template <Direction Way, unsigned Bit = 0, typename T>
OPLIB_INLINE Integers<T> shifted(const Integers<T>& x, const Integers<T>& count) {
  static_assert(std::is_unsigned_v<T>, "shifts take unsigned integers");
  constexpr unsigned kStep = 1U << Bit;
  if constexpr (kStep == kBitsOf<T>) {
    return oplib::where(oplib::less(count, integer<T>(kStep)), x, integer<T>(0));
  } else {
    const Integers<T> moved = Way == Direction::kUp ? shifted_up<kStep>(x) : shifted_down<kStep>(x);
    return shifted<Way, Bit + 1>(oplib::where(has_bit<Bit>(count), moved, x), count);
  }
}

}  // namespace oplib::detail
