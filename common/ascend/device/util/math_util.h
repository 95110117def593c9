#pragma once

// For numbers that are not negative. A unit of 0 leaves the value as it is.
namespace Ops::Base {

template <typename T>
constexpr T FloorDiv(T value, T unit) {
  return unit == 0 ? value : value / unit;
}
template <typename T>
constexpr T CeilDiv(T value, T unit) {
  return unit == 0 ? value : value / unit + (value % unit > 0 ? 1 : 0);
}
template <typename T>
constexpr T FloorAlign(T value, T unit) {
  return unit == 0 ? value : FloorDiv(value, unit) * unit;
}
template <typename T>
constexpr T CeilAlign(T value, T unit) {
  return unit == 0 ? value : CeilDiv(value, unit) * unit;
}

}  // namespace Ops::Base
