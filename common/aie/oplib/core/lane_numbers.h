#pragma once
#include "oplib/integers.h"

namespace oplib {

/// `first` in lane 0, and one more in each next lane.
OPLIB_INLINE Integers<int32> counting_from(int32 first) {
  alignas(32) static constexpr int8 kNumbers[kLanes] = {0,  1,  2,  3,  4,  5,  6,  7,  8,  9,  10,
                                                        11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21,
                                                        22, 23, 24, 25, 26, 27, 28, 29, 30, 31};
  return {aie::add(aie::load_v<kLanes>(kNumbers).unpack().unpack(), first)};
}

/// The lanes below `count`, which may be any number.
OPLIB_INLINE Truths first_lanes(int32 count) {
  return aie::lt(counting_from(0).lanes, count);
}

}  // namespace oplib
