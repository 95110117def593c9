#pragma once
#include "oplib/add.h"
#include "oplib/max.h"
#include "oplib/min.h"
#include "oplib/mul.h"
#include "oplib/storage.h"
#include "oplib/where.h"

// The ways to combine many values into one: each has a neutral value, and merges two.
namespace oplib::detail {

template <bool IsProduct>
struct Arithmetic {
  template <typename Value>
  OPLIB_INLINE static auto neutral() {
    using T = typename ElementOf<Value>::Type;
    if constexpr (std::is_integral_v<T>) {
      return integer<T>(IsProduct ? 1 : 0);
    } else {
      return broadcast_wide(IsProduct ? 1.0F : 0.0F);
    }
  }

  template <typename Total, typename Value>
  OPLIB_INLINE static Total merge(const Total& total, const Value& value) {
    if constexpr (IsProduct) {
      return oplib::mul(total, value);
    } else {
      return oplib::add(total, value);
    }
  }
};

template <bool IsLargest>
struct Extreme {
  template <typename Value>
  OPLIB_INLINE static Value neutral() {
    using T = typename ElementOf<Value>::Type;
    if constexpr (std::is_same_v<T, bool>) {
      return truth(!IsLargest);
    } else if constexpr (std::is_integral_v<T>) {
      return integer<T>(IsLargest ? std::numeric_limits<T>::min() : std::numeric_limits<T>::max());
    } else {
      return Value(exact(IsLargest ? -__builtin_inff() : __builtin_inff()));
    }
  }

  template <typename Value>
  OPLIB_INLINE static Value merge(const Value& total, const Value& value) {
    if constexpr (IsLargest) {
      return oplib::max(total, value);
    } else {
      return oplib::min(total, value);
    }
  }
};

template <unsigned Count>
OPLIB_INLINE Narrow rotated(const Narrow& x) {
  return aie::shuffle_down_rotate(x, Count);
}
template <unsigned Count>
OPLIB_INLINE Wide rotated(const Wide& x) {
  return Wide(aie::shuffle_down_rotate(x.to_vector<float>(), Count));
}
template <unsigned Count>
OPLIB_INLINE Truths rotated(const Truths& x) {
  return (x >> Count) | (x << (kLanes - Count));
}
template <unsigned Count, typename T>
OPLIB_INLINE Integers<T> rotated(const Integers<T>& x) {
  return by_halves(x, x, [](const auto& half, const auto&) { return aie::shuffle_down_rotate(half, Count); });
}

/// The reduction of all lanes, in every lane.
template <typename Reduction, unsigned Distance = kLanes / 2, typename Value>
OPLIB_INLINE Value across_lanes(const Value& x) {
  if constexpr (Distance == 0) {
    return x;
  } else {
    return across_lanes<Reduction, Distance / 2>(Reduction::merge(x, rotated<Distance>(x)));
  }
}

}  // namespace oplib::detail
