#pragma once
#include <cstdint>

namespace opsmith::aie {

/// The DMA engines address and move whole words.
inline constexpr std::int64_t kWordBytes = 4;

/// The most elements in a layout's innermost group. A longer one could not fit a core's memory.
inline constexpr std::int64_t kLongestLayoutGroup = 0x10000;

/// Both require value >= 0 and step > 0.
constexpr std::int64_t ceil_div(std::int64_t value, std::int64_t step) {
  return (value + step - 1) / step;
}
constexpr std::int64_t round_up(std::int64_t value, std::int64_t step) {
  return ceil_div(value, step) * step;
}

}  // namespace opsmith::aie
